-- Grain: one row per day of the calendar and tenor: the index's return to that day's close. Reads nothing later,
-- except in a replication, which fills an empty cell with the next level. Otherwise the last level stands for one day.
with levels as (
    select
        calendar.date,
        tenors.tenor,
        [spvxsp, spvix2me, spvix3me, spvix4me, spvxmp, spvix6me][tenors.tenor] as level,
        coalesce(spvxsp, spvix2me, spvix3me, spvix4me, spvxmp, spvix6me) is not null as is_listed,
    from calendar
    cross join range(1, 7) as tenors (tenor)
    left join incoming_indices using (date)
),

filled as (
    select
        date,
        tenor,
        case
            when is_listed and $is_replication
                then first_value(level ignore nulls) over (in_order rows between current row and unbounded following)
            when is_listed then coalesce(level, lag(level) over in_order)
        end as level,
    from levels
    window in_order as (partition by tenor order by date)
)

select
    date,
    tenor,
    level / lag(level) over (partition by tenor order by date) - 1 as ret,
from filled
