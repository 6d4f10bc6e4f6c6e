-- Grain: one row per source and ticker. A stock file's rows without a price do not count as its last.
-- CRSP leaves the ticker off a delisting's row, so a ticker also ends with the last permno that had it.
with ended as (
    select distinct
        source,
        permno,
    from live_tickers
    where has_ended
)

select
    source,
    ticker,
    min(first_date)::varchar as first_day,
    coalesce(max(last_close_date), max(last_date))::varchar as last_day,
    bool_or(has_ended) or last(ended.permno is not null order by last_date, live_tickers.permno) as has_ended,
from live_tickers
left join ended using (source, permno)
group by source, ticker
order by source, ticker
