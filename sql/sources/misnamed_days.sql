-- Grain: one row per change of name that the rows in `named_days` contradict: after it the old name is still in use
-- beside the new one, or before it only the new one is. It reads later changes, but only to refuse a source.
with changes as (
    select
        coalesce(lag(name) over (partition by first_name order by first_date), first_name) as old_name,
        lag(first_date) over (partition by first_name order by first_date) as previous_date,
        *,
    from stock_names
)

select
    old_name,
    name as new_name,
    min(named_days.date) as date,
    named_days.date > first_date as is_reused,
from changes
inner join named_days on changes.name = named_days.underlying and changes.last_date >= named_days.date
left join named_days as others on changes.old_name = others.underlying and named_days.date = others.date
where
    if(
        others.date is null,
        named_days.date < first_date and named_days.date >= coalesce(previous_date, '-infinity'),
        named_days.date > first_date and old_name = first_name
    )
    -- A name that another stock has by then, or gives up, is that stock's.
    and not exists (
        select 1 from changes as rival
        where
            (rival.name = changes.old_name and named_days.date between rival.first_date and rival.last_date)
            or (rival.old_name = changes.name and named_days.date <= rival.first_date)
    )
group by old_name, name, is_reused
order by is_reused desc, date asc, old_name asc
