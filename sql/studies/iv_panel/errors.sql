-- Grain: one row per row of `iv_panel_estimates`. Reads nothing after that row's date.
with seen as (
    select distinct asset_id
    from iv_panel
    inner join iv_panel_dates using (obs_date)
    where is_training and implied_vol_ref is not null
)

select
    model,
    obs_date,
    implied_vol_ref,
    estimate - implied_vol_ref as error,
    seen.asset_id is null as is_new,
from iv_panel_estimates
inner join iv_panel using (obs_date, asset_id)
left join seen using (asset_id)
