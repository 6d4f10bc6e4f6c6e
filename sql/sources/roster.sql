-- Grain: one row per source and ticker. A stock file's rows without a price do not count as its last.
select
    source,
    ticker,
    min(first_date)::varchar as first_day,
    coalesce(max(last_close_date), max(last_date))::varchar as last_day,
    bool_or(has_ended) as has_ended,
from live_tickers
group by source, ticker
order by source, ticker
