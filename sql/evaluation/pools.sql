-- Grain: one row per cell and stock of `pooled`: its contracts as one position, weighted by dollar open interest.
select
    cell,
    underlying as contract_id,
    quantiles,
    share,
    long_scale,
    short_scale,
    sum(pooled.vanished) as vanished,
    exact_sum(pooled.weight) as weight,
    weighted_mean(pooled.forecast, pooled.weight) as forecast,
    weighted_mean(pooled.forecast, pooled.weight) as signal,
    weighted_mean(pooled.ret, pooled.weight) as ret,
    weighted_mean(pooled.late, pooled.weight) as late,
    weighted_mean(pooled.option_cost, pooled.weight) as option_cost,
    weighted_mean(pooled.hedge_cost, pooled.weight) as hedge_cost,
    weighted_mean(pooled.long_fee, pooled.weight) as long_fee,
    weighted_mean(pooled.short_fee, pooled.weight) as short_fee,
from pooled
where pooled.weight > 0
group by cell, underlying, quantiles, share, long_scale, short_scale
