-- Grain: one row per formation date and stock with both measures. Reads nothing after the formation date.
with changes as (
    select
        today.formation_date,
        today.underlying,
        'implied' as measure,
        today.days_back as day,
        today.call_iv / day_before.call_iv - 1 as change,
    from recent_volatilities as today
    inner join recent_volatilities as day_before
        on
            today.formation_date = day_before.formation_date
            and today.underlying = day_before.underlying
            and today.days_back + 1 = day_before.days_back
    where today.months_back = 0
    union all
    select
        formation_date,
        underlying,
        'egarch' as measure,
        day,
        change,
    from egarch_paths
),

deviations as (
    select
        formation_date,
        underlying,
        measure,
        stddev_samp(change order by day) as deviation,
    from changes
    group by formation_date, underlying, measure
    having count(change) >= 10
),

-- The mean of the lowest and the highest place among equals, over the number of stocks.
percentiles as (
    select
        formation_date,
        underlying,
        (rank() over ranked + count(*) over ranked) / 2
        / count(*) over (partition by formation_date, measure) as percentile,
    from deviations
    window ranked as (partition by formation_date, measure order by deviation)
)

select
    formation_date,
    underlying,
    (min(percentile) + max(percentile)) / 2 as volunc,
from percentiles
group by formation_date, underlying
having count(*) = 2
