-- Grain: one row per signal, delay and test day that is scored. Reads returns up to two trading days later.
-- A day is scored if it has a forecast and all six returns. A replication scores the others too, as zero.
with outcomes as (
    select
        date,
        tenor,
        delays.delay,
        is_test,
        lead(ret, delay + 1) over (partition by tenor, delay order by date) as ret,
    from vix_features
    cross join (values (0), (1)) as delays (delay)
),

known as (
    select
        *,
        rank() over (partition by date, delay order by ret)
        + count(*) over (partition by date, delay order by ret) as ret_rank,
    from outcomes
    qualify count(ret) over (partition by date, delay) = 6
),

-- Across days without a forecast, the change is from the last weights.
trades as (
    select
        *,
        rank() over (partition by model, feature_set, date order by forecast)
        + count(*) over (partition by model, feature_set, date order by forecast) as forecast_rank,
        abs(long_short_weight - lag(long_short_weight, 1, 0) over in_order) as long_short_traded,
        abs(cmvo_weight - lag(cmvo_weight, 1, 0) over in_order) as cmvo_traded,
    from vix_forecasts
    where forecast is not null
    window in_order as (partition by model, feature_set, tenor order by date)
),

signals as (
    select
        model,
        feature_set,
        if(count(cmvo_weight) > 0, 0, null) as flat_cmvo,
    from vix_forecasts
    group by model, feature_set
)

select
    model,
    feature_set,
    delay,
    date,
    corr(forecast, known.ret order by tenor) as ic,
    corr(forecast_rank, ret_rank order by tenor) as rank_ic,
    coalesce(sum(long_short_weight * known.ret order by tenor), 0) as long_short_ret,
    coalesce(sum(long_short_traded order by tenor), 0) as long_short_turnover,
    coalesce(sum(cmvo_weight * known.ret order by tenor), flat_cmvo) as cmvo_ret,
    coalesce(sum(cmvo_traded order by tenor), flat_cmvo) as cmvo_turnover,
from outcomes
cross join signals
left join trades using (model, feature_set, date, tenor)
left join known using (date, tenor, delay)
where outcomes.is_test
group by model, feature_set, delay, date, flat_cmvo
having $is_replication or count(long_short_weight * known.ret) > 0
