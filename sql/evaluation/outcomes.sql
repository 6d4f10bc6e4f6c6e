-- Grain: one row per tested position whose period ended in the month, with its weight, return and costs.
-- The constants are the defaults of `sorted` and `portfolios`, which an analysis may replace.
select
    formation_date,
    contract_id,
    positions.underlying,
    positions.weight,
    option_returns.ret,
    late.ret as late,
    (option_returns.exit_reason = 'vanished')::int as vanished,
    option_returns.filled_days,
    executions.option_cost,
    executions.hedge_cost,
    executions.long_fee,
    executions.short_fee,
    $effective_spread::double as share,
    10 as quantiles,
    1::double as long_scale,
    1::double as short_scale,
from option_returns
inner join positions using (formation_date, contract_id)
inner join executions using (formation_date, contract_id)
inner join executions as late using (formation_date, contract_id)
where executions.execution = 'plain' and late.execution = 'late_entry'
