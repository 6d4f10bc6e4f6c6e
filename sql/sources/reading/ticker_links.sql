-- Grain: one row per id and ticker that a file has beside it.
select distinct
    ticker as id,
    listed_ticker,
from live_tickers
where listed_ticker != ticker
order by id, listed_ticker
