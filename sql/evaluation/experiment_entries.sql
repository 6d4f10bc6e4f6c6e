-- Grain: one row per fit, model and position of an experiment whose period ended in the month. The main models are
-- scored on the same positions and in the same units; `scale` was known at formation. If the return is
-- the late one after fees, only the side that would lend the stock still has a fee to come off, as in `fee_to_pay`.
select
    scored.* exclude (cell, forecast, signal, ret, late, option_cost, hedge_cost, long_fee, short_fee),
    struct_insert(scored.cell, fit := fits.fit) as cell,
    if(fit = 'main', scale * scored.forecast, experiment_forecasts.forecast) as signal,
    if(fit = 'main', scale * scored.forecast, experiment_forecasts.forecast) as forecast,
    scale * if($is_late, after_fees(traded.ret, traded.long_fee, traded.short_fee), scored.ret) as ret,
    scale * scored.late as late,
    scale * traded.option_cost as option_cost,
    scale * traded.hedge_cost as hedge_cost,
    scale * if($is_late, traded.short_fee, traded.long_fee) as long_fee,
    scale * if($is_late, traded.long_fee, traded.short_fee) as short_fee,
from scored
inner join experiment_forecasts using (formation_date, model, contract_id)
inner join chosen_positions using (formation_date, contract_id)
inner join executions as traded using (formation_date, contract_id)
cross join (values ('experiment'), ('main')) as fits (fit)
where traded.execution = if($is_late, 'late_entry', 'plain')
