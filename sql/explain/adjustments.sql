-- Grain: one row per split and cut in the strike while the one position in `held_days` was held.
select
    date,
    event,
    value,
from events
semi join held_days using (underlying, date)
where event in ('split', 'strike_cut') and date > (select min(first_days.date) from held_days as first_days)
order by date, event
