-- Grain: one row per fit, model and position of an experiment whose period ended in the month. The main models are
-- scored on the same positions and in the same units; `scale` was known at formation.
select
    scored.* exclude (cell, forecast, signal, ret, late, option_cost, hedge_cost, long_fee, short_fee),
    struct_insert(scored.cell, fit := fits.fit) as cell,
    if(fit = 'main', scale * scored.forecast, experiment_forecasts.forecast) as signal,
    if(fit = 'main', scale * scored.forecast, experiment_forecasts.forecast) as forecast,
    scale * scored.ret as ret,
    scale * scored.late as late,
    scale * scored.option_cost as option_cost,
    scale * scored.hedge_cost as hedge_cost,
    scale * scored.long_fee as long_fee,
    scale * scored.short_fee as short_fee,
from scored
inner join experiment_forecasts using (formation_date, model, contract_id)
inner join chosen_positions using (formation_date, contract_id)
cross join (values ('experiment'), ('main')) as fits (fit)
