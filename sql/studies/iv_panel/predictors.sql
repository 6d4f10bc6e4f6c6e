-- Grain: one row per row of `panel_rows`, in order of date and asset. Reads only that row.
-- The study adds a millionth to each denominator. A mean of realized volatilities is over those that the row has.
with averaged as (
    select
        *,
        list_avg([realized_vol_mid1, realized_vol_mid2, realized_vol_mid3]) as realized_vol_mid,
        list_avg([realized_vol_long1, realized_vol_long2, realized_vol_long3, realized_vol_long4]) as realized_vol_long,
        call_volume + put_volume as total_volume,
        call_oi + put_oi as total_oi,
    from panel_rows
)

select
    obs_date,
    asset_id,
    implied_vol_ref,
    realized_vol_short,
    realized_vol_mid,
    realized_vol_long,
    market_vol_index,
    call_volume,
    put_volume,
    call_oi,
    put_oi,
    total_contracts,
    maturity_count,
    strike_dispersion,
    realized_vol_short / (realized_vol_long + 1e-6) as pulse_ratio,
    realized_vol_short - market_vol_index as stress_spread,
    put_volume / (call_volume + 1e-6) as put_call_ratio_volume,
    put_oi / (call_oi + 1e-6) as put_call_ratio_oi,
    total_volume / (total_oi + 1e-6) as liquidity_ratio,
    strike_dispersion / (total_contracts + 1e-6) as option_dispersion,
    strike_dispersion / (put_oi + 1e-6) as put_low_strike,
    put_volume / (total_volume + 1e-6) as put_proportion,
from averaged
order by obs_date, asset_id
