-- Grain: one row per formation date, stock and expiry with a position. Reads only that day.
select distinct
    formation_date as date,
    underlying,
    expiry,
    expiry - formation_date as days,
    spot,
from positions
