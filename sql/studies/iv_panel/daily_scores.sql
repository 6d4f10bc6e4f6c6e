-- Grain: one row per model and validation date. Reads only that day.
select
    model,
    obs_date,
    sqrt(exact_mean(error * error)) as rmse,
from errors
group by model, obs_date
