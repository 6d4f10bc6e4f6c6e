-- Grain: one row per model and row of `outcomes`. Rows with the same `cell` are sorted and scored together.
select
    outcomes.*,
    forecasts.model,
    forecasts.forecast,
    forecasts.forecast as signal,
    { 'formation_date': formation_date, 'model': forecasts.model } as cell,
from outcomes
inner join forecasts using (formation_date, contract_id)
