-- Grain: one row per day, stock and expiry of the source's rows. Reads only that day.
select
    date,
    underlying,
    expiry,
    count(*) as quotes,
    bool_and(vendor_greeks) as has_vendor_greeks,
from raw_quotes
group by date, underlying, expiry
