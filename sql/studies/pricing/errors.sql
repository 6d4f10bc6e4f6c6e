-- One row per model and band of moneyness, and one per model with a null band for all its test points. No dates.
with errors as (
    select
        model,
        point,
        prediction,
        5 * round((spot - strike) / 5) as moneyness,
        prediction - price as error,
    from pricing_predictions
    inner join pricing_grid using (point)
)

select
    model,
    moneyness,
    count(*) as points,
    avg(abs(error) order by point) as mae,
    sqrt(avg(error * error order by point)) as rmse,
    avg(error order by point) as bias,
    max(abs(error)) as worst,
    count_if(prediction < 0) / count(*) as negative_share,
from errors
group by grouping sets ((model, moneyness), (model))
