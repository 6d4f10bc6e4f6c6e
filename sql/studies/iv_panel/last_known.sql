-- Grain: one row per unlabelled row. Reads nothing on or after that row's date.
with labelled as (
    select
        obs_date,
        asset_id,
        implied_vol_ref,
    from iv_panel
    where implied_vol_ref is not null
)

select
    unlabelled.obs_date,
    unlabelled.asset_id,
    'last_iv' as model,
    labelled.implied_vol_ref as estimate,
from iv_panel_unlabelled as unlabelled
asof left join labelled on unlabelled.asset_id = labelled.asset_id and unlabelled.obs_date > labelled.obs_date
