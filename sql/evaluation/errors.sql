-- Grain: one row per cell of `entries`: the sums of squares from which both R2 and the Clark-West tests follow.
select
    cell,
    count(*) as contracts,
    exact_sum(ret * ret) as squared_returns,
    exact_sum((ret - forecast) * (ret - forecast)) as squared_errors,
    exact_sum(forecast * forecast) as squared_forecasts,
    if(count(*) > 1, comoment(ret, ret), 0) as squared_returns_xs,
    if(count(*) > 1, comoment(ret - forecast, ret - forecast), 0) as squared_errors_xs,
    if(count(*) > 1, comoment(forecast, forecast), 0) as squared_forecasts_xs,
from entries
group by cell
