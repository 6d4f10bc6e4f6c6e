-- Grain: one row per source row with a rate. Reads only that row.
select
    file,
    date,
    rate,
    coalesce(until, date) as last_date,
    coalesce(days, 0) as days,
from raw_rates
where rate is not null
