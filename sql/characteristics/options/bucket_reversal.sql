-- Grain: one row per formation date and bucket whose regression can be fitted. Reads nothing after formation.
-- A day's excess return is regressed on the return and the signed dollar volume of the trading day before.
with moments as (
    select
        formation_date,
        underlying,
        bucket,
        count(*) as days,
        var_samp(previous_ret order by date) as ret_ret,
        var_samp(previous_flow order by date) as flow_flow,
        covar_samp(previous_ret, previous_flow order by date) as ret_flow,
        covar_samp(previous_ret, excess order by date) as ret_excess,
        covar_samp(previous_flow, excess order by date) as flow_excess,
    from bucket_month
    where excess is not null and previous_flow is not null
    group by formation_date, underlying, bucket
)

select
    formation_date,
    underlying,
    bucket,
    given_ten_days(days, (ret_flow * ret_excess - ret_ret * flow_excess) / (ret_ret * flow_flow - ret_flow * ret_flow))
        as gammaps,
from moments
-- Regressors that are collinear but for rounding leave the slope unknown.
where ret_flow * ret_flow < (1 - 1e-10) * ret_ret * flow_flow
