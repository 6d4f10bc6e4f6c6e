-- Grain: one row per model and position whose period ended in the month: the forecast beside what happened.
select
    formation_date,
    contract_id,
    forecasts.model,
    forecasts.forecast,
    option_returns.ret,
    option_returns.exit_reason,
    greatest(coalesce(positions.dollar_open_interest, 0), 0) as weight,
from option_returns
inner join forecasts using (formation_date, contract_id)
inner join positions using (formation_date, contract_id)
