-- Grain: one row per fit, model and position of an experiment whose period ended in the month. The main models are
-- scored on the same positions and in the same units; `scale` was known at formation.
with both_fits as (
    select
        formation_date,
        contract_id,
        model,
        'experiment' as fit,
        experiment_forecasts.forecast,
        chosen_positions.scale,
    from experiment_forecasts
    inner join chosen_positions using (formation_date, contract_id)
    union all
    select
        formation_date,
        contract_id,
        model,
        'main' as fit,
        forecasts.forecast * chosen_positions.scale as forecast,
        chosen_positions.scale,
    from forecasts
    inner join chosen_positions using (formation_date, contract_id)
    semi join experiment_forecasts using (formation_date, contract_id, model)
)

select
    formation_date,
    contract_id,
    both_fits.fit,
    both_fits.model,
    both_fits.forecast,
    option_returns.ret * both_fits.scale as ret,
    option_returns.exit_reason,
    greatest(coalesce(positions.dollar_open_interest, 0), 0) as weight,
from option_returns
inner join both_fits using (formation_date, contract_id)
inner join positions using (formation_date, contract_id)
