-- Grain: one row, with the month's source rows that are dropped, and whether any Greeks have to be computed.
with distinct_repeats as (
    select distinct * exclude (file) from repeated_quotes
)

select
    coalesce(sum(quotes) filter (where date not in (select trading_days.date from trading_days)), 0) as on_closed_days,
    (select count(*) from repeated_quotes) - (select count(*) from distinct_repeats) as repeats,
    count(*) filter (where not has_vendor_greeks) > 0
    or (select count(*) filter (where stocks.rejected = 'close') from stocks) > 0 as needs_greeks,
from listed_chains
