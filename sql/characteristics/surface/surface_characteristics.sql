-- Grain: one row per formation date and stock with a position. Reads nothing after the formation date.
select
    formation_date,
    underlying,
    risk_neutral.* exclude (formation_date, underlying),
    volunc,
    ivvol,
    mean_iv - rv as ivrv,
    mean_iv / nullif(rv, 0) as ivrv_ratio,
    atm_civpiv,
    dciv,
    dpiv,
    dciv - dpiv as atm_dcivpiv,
    ivd,
from held_stocks
left join risk_neutral using (formation_date, underlying)
left join volatility_uncertainty using (formation_date, underlying)
left join implied_levels using (formation_date, underlying)
left join realized_volatility using (formation_date, underlying)
left join implied_duration using (formation_date, underlying)
