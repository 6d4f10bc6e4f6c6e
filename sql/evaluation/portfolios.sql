-- Grain: one row per cell of `members` and portfolio. A quantile is bought; H-L buys the highest and sells the lowest.
with scaled as (
    select
        *,
        if(quantile = 1, short_scale, long_scale) as scale,
    from members
),

legs as (
    select
        cell,
        quantile,
        quantiles,
        share,
        count(*) as contracts,
        sum(scaled.vanished) as vanished,
        weighted_mean(scaled.forecast, weight) as forecast,
        weighted_mean(scale * scaled.ret, weight) as ret,
        weighted_mean(scale * scaled.late, weight) as late,
        weighted_mean(scale * scaled.option_cost, weight) as option_cost,
        weighted_mean(scale * scaled.hedge_cost, weight) as hedge_cost,
        weighted_mean(scale * scaled.long_fee, weight) as long_fee,
        weighted_mean(scale * scaled.short_fee, weight) as short_fee,
    from scaled
    group by cell, quantile, quantiles, share
),

gross as (
    select
        cell,
        share,
        quantile::varchar as portfolio,
        contracts,
        vanished,
        forecast,
        ret,
        late,
        option_cost,
        hedge_cost,
        long_fee as fee,
    from legs
    union all
    select
        cell,
        high.share,
        'H-L' as portfolio,
        high.contracts + low.contracts as contracts,
        high.vanished + low.vanished as vanished,
        high.forecast - low.forecast as forecast,
        high.ret - low.ret as ret,
        high.late - low.late as late,
        high.option_cost + low.option_cost as option_cost,
        high.hedge_cost + low.hedge_cost as hedge_cost,
        high.long_fee + low.short_fee as fee,
    from legs as high
    inner join legs as low using (cell)
    where high.quantile = high.quantiles and low.quantile = 1
)

select
    * exclude (share),
    ret - trading_cost(share, option_cost, hedge_cost, fee) as net,
from gross
