-- Grain: one row per day, stock, maturity and delta. Reads that day only.
with points as (
    select
        chains.date,
        chains.underlying,
        smile_points.days,
        smile_points.delta,
        smile_points.call_d1,
        smile_points.iv,
        case when chains.is_call then 1 else -1 end as side,
        smile_points.iv * sqrt(smile_points.days / 365) as deviation,
    from smile_points
    inner join smile_slices as chains on smile_points.chain = chains.smile
)

select
    date,
    underlying,
    days,
    side * delta as delta,
    iv,
    forward * exp(deviation * (deviation / 2 - side * call_d1)) as strike,
from points
inner join smile_forwards using (date, underlying, days)
