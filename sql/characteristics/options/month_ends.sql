-- Grain: one row per formation date and each of the two months up to it, with the month's last day that has quotes.
-- That day lies in the month's last week. Reads nothing after formation.
with quoted_days as (
    select distinct date from option_activity
)

select
    windows.formation_date,
    windows.months_back,
    max(quoted_days.date) as date,
from windows
inner join quoted_days on quoted_days.date between windows.last_day - 6 and windows.last_day
group by windows.formation_date, windows.months_back
