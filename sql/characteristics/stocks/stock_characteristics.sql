-- Grain: one row per formation date and stock with a position. Reads the 49 months that end on that date.
select
    formation_date,
    held.underlying,
    held.close,
    if(held.market_value > 0, ln(held.market_value / 1000), null) as mve,
    1000 * trading.mean_volume / held.shares as turn,
    if($is_weekly, trading.week_return, momentum.mom1m) as underlying_return,
    momentum.* exclude (formation_date, security),
    trading.* exclude (formation_date, security, mean_volume, week_return),
    market_model.* exclude (formation_date, security),
    bear_betas.bear_beta,
    industries.industry,
    industries.indmom,
from held
left join momentum using (formation_date, security)
left join trading using (formation_date, security)
left join market_model using (formation_date, security)
left join bear_betas using (formation_date, security)
left join industries using (formation_date, security)
