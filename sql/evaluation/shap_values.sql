-- Grain: one row per row of `explained`, with the position's bucket and the decile of its forecast.
with deciles as (
    select
        formation_date,
        model,
        contract_id,
        ntile(10) over (partition by formation_date, model order by forecast, contract_id) as decile,
    from forecasts
)

select
    explained.*,
    deciles.decile,
    contract_characteristics.bucket,
from explained
inner join deciles using (formation_date, model, contract_id)
inner join contract_characteristics using (formation_date, contract_id)
