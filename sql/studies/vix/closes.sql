-- Grain: one row per day, symbol and file. Reads only that day. A file has a row for each symbol, or a column for
-- each, or is named for its only one, like VIX_History.csv.
with stacked as (
    select
        date,
        file,
        coalesce(symbol, regexp_extract(parse_filename(file), '^\^?[[:alnum:]]+')) as named,
        unnest([ltrim(upper(named), '^'), 'VIX', 'SPY', 'TLT']) as symbol,
        unnest([close, vix, spy, tlt]) as close,
    from incoming_prices
)

select
    date,
    symbol,
    close,
    file,
from stacked
where symbol in ('VIX', 'SPY', 'TLT') and close is not null
