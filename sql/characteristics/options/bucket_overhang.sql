-- Grain: one row per formation date and bucket with a mid 2 to 21 trading days before it. Reads only those days.
with recent as (
    select
        lags.formation_date,
        lags.days_back,
        bucket_days.underlying,
        bucket_days.bucket,
        bucket_days.mid,
        bucket_days.volume,
        least(bucket_days.volume / bucket_days.open_interest, 1) as turnover,
    from bucket_days
    inner join lags using (date)
    where lags.days_back between 2 and 21 and bucket_days.open_interest > 0
),

paths as (
    select
        formation_date,
        underlying,
        bucket,
        max(if(days_back = 2, mid, null)) as last_mid,
        list({ 'turnover': turnover, 'mid': mid } order by days_back desc) filter (where volume is not null) as path,
    from recent
    group by formation_date, underlying, bucket
)

-- Each day's turnover moves that share of the reference price to the day's mid.
select
    formation_date,
    underlying,
    bucket,
    list_reduce(path, lambda price, step: price + step.turnover * (step.mid - price), 0::double)  -- noqa: PRS
    / last_mid - 1 as ocgo,
from paths
