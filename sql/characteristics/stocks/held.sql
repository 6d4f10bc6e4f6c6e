-- Grain: one row per formation date and stock with a position, and its company. Reads that date only.
select
    held_stocks.formation_date,
    held_stocks.underlying,
    held_stocks.security,
    stock_history.company,
    stock_history.cusip,
    coalesce(stock_history.close, held_stocks.spot) as close,
    if(stock_history.shares > 0, stock_history.shares, null) as shares,
    if(stock_history.shares > 0, stock_history.close * stock_history.shares, null) as market_value,
from held_stocks
left join stock_history
    on held_stocks.security = stock_history.security and held_stocks.formation_date = stock_history.date
