-- Grain: one row per stock and day with a closing bid and ask. Reads only that day.
select
    stocks.underlying,
    date,
    2 * (stock_history.ask - stock_history.bid) / (stock_history.ask + stock_history.bid) as stock_spread,
from stocks
inner join stock_history using (security, date)
where stock_history.bid > 0 and stock_history.ask >= stock_history.bid
