-- Grain: one row per series and period in `periods` that it has reached: the state on the period's last day. A series
-- with two numbers keeps them as labels. Any other is split at its median over those periods, which is hindsight.
with series_periods as (
    select distinct
        states.series,
        periods.formation_date,
        periods.end_date,
    from states
    cross join periods
),

in_force as (
    select
        series_periods.series,
        series_periods.formation_date,
        states.state,
        states.value,
    from series_periods
    asof join states on series_periods.series = states.series and series_periods.end_date >= states.date
),

levels as (
    select
        series,
        count(distinct value) as levels,
    from states
    group by series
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
inner join levels using (series)
