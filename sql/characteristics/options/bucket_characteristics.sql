-- Grain: one row per formation date, stock with a position, and bucket with members on that day.
-- Reads nothing after formation.
with buckets as (
    select
        held_stocks.formation_date,
        held_stocks.underlying,
        held_stocks.security,
        bucket_days.bucket,
        bucket_days.open_interest,
    from held_stocks
    inner join bucket_days
        on held_stocks.underlying = bucket_days.underlying and held_stocks.formation_date = bucket_days.date
    where bucket_days.contracts > 0
),

stock_volumes as (
    select
        windows.formation_date,
        stock_history.security,
        fixed_point_sum(stock_history.volume) / nullif(count(stock_history.volume), 0) as daily_shares,
    from stock_history
    inner join windows on stock_history.date between windows.first_day and windows.last_day
    group by windows.formation_date, stock_history.security
),

spreads as (
    select
        bucket_moments.*,
        bucket_dvol / nullif(volume_days, 0) as daily_dollars,
        bucket_vol / nullif(sum(bucket_vol) over (partition by formation_date, underlying), 0) as bucket_vol_share,
        case when return_covariance < 0 then 2 * sqrt(abs(return_covariance)) when return_covariance >= 0 then 0 end
            as roll,
        2 * hvol * zero_share_quantiles.quantile as pfht,
    from bucket_moments
    left join zero_share_quantiles on bucket_moments.pzeros = zero_share_quantiles.share
)

select
    formation_date,
    underlying,
    bucket,
    if(is_unbroken, 0 - mid_covariance, null) as illiq,
    roll,
    pzeros,
    pfht,
    amihud,
    roll / nullif(daily_dollars, 0) as piroll,
    pfht / nullif(daily_dollars, 0) as pifht,
    stdamihud,
    gammaps,
    hvol,
    if(hvol > 1e-10, spreads.hskew, null) as hskew,
    if(hvol > 1e-10, spreads.hkurt, null) as hkurt,
    if(is_unbroken, bucket_overhang.ocgo, null) as ocgo,
    open_interest / nullif(daily_shares, 0) as oistock,
    bucket_vol,
    bucket_dvol,
    bucket_vol_share,
    turnover,
    iv_rank,
from buckets
left join spreads using (formation_date, underlying, bucket)
left join bucket_reversal using (formation_date, underlying, bucket)
left join bucket_overhang using (formation_date, underlying, bucket)
left join bucket_iv_rank using (formation_date, underlying, bucket)
left join stock_volumes using (formation_date, security)
left join unbroken_stocks using (formation_date, security)
