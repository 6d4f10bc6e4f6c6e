-- Grain: one row per formation date and bucket with a volatility on it and on 60 of the last 252 trading days.
-- Reads only those days.
with today as (
    select
        lags.formation_date,
        bucket_days.underlying,
        bucket_days.bucket,
        bucket_days.iv,
    from bucket_days
    inner join lags using (date)
    where lags.days_back = 0 and bucket_days.iv is not null
)

select
    formation_date,
    underlying,
    bucket,
    count_if(past.iv <= today.iv) / count(*) as iv_rank,
from bucket_days as past
inner join lags using (date)
inner join today using (formation_date, underlying, bucket)
where past.iv is not null
group by formation_date, underlying, bucket
having count(*) >= 60
