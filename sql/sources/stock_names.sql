-- Grain: one row per later name of a stock, with the days on which it held.
select
    underlying as first_name,
    new_name as name,
    date as first_date,
    coalesce(lead(date) over (partition by underlying order by date) - 1, 'infinity') as last_date,
from events
where event = 'rename'
