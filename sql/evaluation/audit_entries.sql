-- Grain: one row per check of the audit and row of `scored` that it keeps. Forecasts and weights stay as they are.
select
    scored.* exclude (cell, ret, option_cost, hedge_cost, long_fee, short_fee),
    struct_insert(cell, variant := executions.execution) as cell,
    executions.ret,
    executions.option_cost,
    executions.hedge_cost,
    executions.long_fee,
    executions.short_fee,
from scored
inner join executions using (formation_date, contract_id)
union all by name
select
    * exclude (cell),
    struct_insert(cell, variant := 'no_filled_day') as cell,
from scored
where filled_days = 0
union all by name
select
    scored.* exclude (cell),
    struct_insert(cell, variant := 'easy_to_borrow') as cell,
from scored
anti join borrow_fees
    on scored.underlying = borrow_fees.underlying and formation_date = borrow_fees.date and fee > $costly_fee
