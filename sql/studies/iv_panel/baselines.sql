-- Grain: one row per validation row and baseline. Reads nothing on or after that row's date.
-- An asset with no earlier value gets the median of the assets' last training values.
with labelled as (
    select
        obs_date,
        asset_id,
        implied_vol_ref,
        is_training,
        lag(implied_vol_ref) over (partition by asset_id order by obs_date) as previous_iv,
    from iv_panel
    inner join iv_panel_dates using (obs_date)
    where implied_vol_ref is not null
),

last_values as (
    select
        asset_id,
        arg_max(implied_vol_ref, obs_date) as last_iv,
    from labelled
    where is_training
    group by asset_id
),

typical as (
    select median(last_iv) as typical_iv
    from last_values
)

select
    obs_date,
    asset_id,
    unnest(['last_iv', 'previous_iv']) as model,
    unnest([coalesce(last_iv, typical_iv), coalesce(previous_iv, typical_iv)]) as estimate,
from labelled
left join last_values using (asset_id)
cross join typical
where not is_training
