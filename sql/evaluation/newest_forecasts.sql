-- Grain: one row per model and position of the newest formation date that has forecasts, best first.
with newest as (
    select *
    from forecasts
    where forecasts.formation_date = (select max(every.formation_date) from forecasts as every)
)

select
    formation_date,
    newest.model,
    row_number() over (partition by newest.model order by newest.forecast desc, contract_id desc) as rank,
    ntile(10) over (partition by newest.model order by newest.forecast, contract_id) as decile,
    positions.underlying,
    contract_id,
    positions.expiry,
    positions.is_call,
    positions.strike,
    positions.bid,
    positions.ask,
    positions.delta,
    newest.forecast,
from newest
inner join positions using (formation_date, contract_id)
order by newest.model, rank
