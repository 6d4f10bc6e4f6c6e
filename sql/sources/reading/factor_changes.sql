-- Grain: one row per ticker and day on which a stock file's cumulative split factor changes.
select
    ticker,
    first_date::varchar as day,
    split_factor / lag(split_factor) over (partition by ticker order by first_date, split_factor) as ratio,
from live_tickers
where split_factor > 0
qualify ratio != 1
order by first_date, ticker, ratio
