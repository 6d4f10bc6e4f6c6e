-- Grain: one row per formation date and stock with a position. Reads that date only.
with with_positions as (
    select distinct
        formation_date,
        underlying,
    from positions
)

select
    with_positions.formation_date,
    with_positions.underlying,
    stocks.security,
    stock_history.company,
    coalesce(stock_history.close, stocks.close) as close,
    if(stock_history.shares > 0, stock_history.shares, null) as shares,
    if(stock_history.shares > 0, stock_history.close * stock_history.shares, null) as market_value,
from with_positions
left join stocks on with_positions.underlying = stocks.underlying and with_positions.formation_date = stocks.date
left join stock_history on stocks.security = stock_history.security and stocks.date = stock_history.date
