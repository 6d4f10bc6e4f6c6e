-- Grain: one row per mode, model, band of moneyness and horizon; a null stands for all. Reads the test pairs.
with errors as (
    select
        *,
        prediction - future_bid as error,
        if(is_call, spot / strike, strike / spot) as ratio,
        case
            when ratio < 0.9 then 'deep_out'
            when ratio < 0.975 then 'out'
            when ratio <= 1.025 then 'at'
            when ratio <= 1.1 then 'in'
            else 'deep_in'
        end as moneyness,
    from premiums_predictions
    inner join premiums_pairs using (pair)
)

select
    mode,
    model,
    moneyness,
    horizon,
    count(*) as pairs,
    avg(abs(error) order by pair) as mae,
    avg(abs(error) / spot order by pair) as relative_mae,
    sqrt(avg(error * error order by pair)) as rmse,
    avg(error order by pair) as bias,
    corr(prediction, future_bid order by pair) as correlation,
from errors
group by mode, model, cube (moneyness, horizon)
