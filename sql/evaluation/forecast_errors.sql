-- Grain: one row per period and model: the sums of squares of which both kinds of R2 are ratios.
select
    formation_date,
    model,
    count(*) as contracts,
    sum(ret * ret order by contract_id) as squared_returns,
    sum((ret - forecast) * (ret - forecast) order by contract_id) as squared_errors,
    count(*) * var_pop(ret order by contract_id) as squared_returns_xs,
    count(*) * var_pop(ret - forecast order by contract_id) as squared_errors_xs,
from outcomes
group by formation_date, model
