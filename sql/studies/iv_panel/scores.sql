-- Grain: one row per model. Reads all validation dates.
select
    model,
    count(*) as validation_rows,
    sqrt(exact_mean(error * error)) as rmse,
    exact_mean(abs(error)) as mae,
    exact_mean(error) as bias,
    1 - exact_sum(error * error) / unless_constant(comoment(implied_vol_ref, implied_vol_ref)) as r2,
    count(*) filter (where is_new) as new_asset_rows,
    sqrt(exact_mean(if(is_new, error * error, null))) as new_asset_rmse,
from errors
group by model
