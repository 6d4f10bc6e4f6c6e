-- Grain: one row per distinct row of `file_rows`. Reads only that row.
-- Vendors write zero or a negative number for a volatility that they lack, and a negative one for a count.
with numbers as (
    select
        obs_date,
        asset_id,
        case when implied_vol_ref > 0 and implied_vol_ref < 1e15 then implied_vol_ref end as implied_vol_ref,
        case when market_vol_index > 0 and market_vol_index < 1e15 then market_vol_index end as market_vol_index,
        case
            when columns('^realized_.*') between 1e-9 and 1e15 then columns('^realized_.*')
        end as "\0",  -- noqa: RF05
        case
            when columns('^(call|put|total|maturity|strike)_.*') between 0 and 1e15
                then columns('^(call|put|total|maturity|strike)_.*')
        end as "\0",  -- noqa: AL08,RF05
    from file_rows
)

select distinct *
from numbers
