-- Grain: one row per model and leg, over all test periods. The earliest of equal peaks is named.
select
    model,
    leg,
    avg(concentration_periods.stocks) as stocks,
    exact_mean(concentration_periods.largest_weight) as largest_weight,
    max(concentration_periods.largest_weight) as peak_weight,
    first(underlying order by concentration_periods.largest_weight desc, formation_date asc) as peak_underlying,
    first(formation_date order by concentration_periods.largest_weight desc, formation_date asc) as peak_date,
from concentration_periods
group by model, leg
