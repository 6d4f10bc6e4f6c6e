-- Grain: one row per model, pooled over all test periods: equations 4 and 5 of the paper.
select
    model,
    count(*) as periods,
    sum(contracts) as contracts,
    1 - sum(squared_errors order by formation_date) / nullif(sum(squared_returns order by formation_date), 0) as r2_os,
    1 - sum(squared_errors_xs order by formation_date) / nullif(sum(squared_returns_xs order by formation_date), 0)
        as r2_os_xs,
from forecast_errors
group by model
