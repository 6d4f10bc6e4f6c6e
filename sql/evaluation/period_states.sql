-- Grain: one row per series and period in `periods` that it has reached: the state on the period's last day. A series
-- with two numbers keeps them as labels. Any other is split at its median over those periods, which is hindsight.
with steps as (
    select
        *,
        date - lag(date) over (partition by series order by date) as days,
    from states
),

-- Labels may list only the changes. Numbers end when they have been silent for longer than ever before.
extents as (
    select
        series,
        count(distinct value) as levels,
        if(count(value) > 0, max(date) + coalesce(max(days), 31)::int, 'infinity') as last_day,
    from steps
    group by series
),

series_periods as (
    select *
    from extents
    inner join periods on extents.last_day >= periods.end_date
),

in_force as (
    select
        series_periods.*,
        states.state,
        states.value,
    from series_periods
    asof join states on series_periods.series = states.series and series_periods.end_date >= states.date
)

select
    series,
    formation_date,
    case
        when in_force.state is not null then in_force.state
        when levels <= 2 then format('{:g}', value)
        when value > median(value) over (partition by series) then 'high'
        else 'low'
    end as state,
from in_force
