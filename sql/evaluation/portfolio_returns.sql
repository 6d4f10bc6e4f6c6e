-- Grain: one row per period, model and portfolio. Deciles and weights use only what was known at formation.
-- Equal forecasts are ordered by contract id. Where the count does not divide by ten, the lowest deciles
-- take one more contract each.
with sorted as (
    select
        *,
        ntile(10) over (partition by formation_date, model order by forecast, contract_id) as decile,
    from outcomes
    qualify count(*) over (partition by formation_date, model) >= 10
),

deciles as (
    select
        formation_date,
        model,
        decile,
        count(*) as contracts,
        count_if(exit_reason = 'vanished') as vanished,
        sum(weight * sorted.forecast order by contract_id) / nullif(sum(weight order by contract_id), 0) as forecast,
        sum(weight * sorted.ret order by contract_id) / nullif(sum(weight order by contract_id), 0) as ret,
    from sorted
    group by formation_date, model, decile
)

select
    formation_date,
    model,
    decile::varchar as portfolio,
    contracts,
    vanished,
    forecast,
    ret,
from deciles
union all
select
    formation_date,
    model,
    'H-L' as portfolio,
    high.contracts + low.contracts as contracts,
    high.vanished + low.vanished as vanished,
    high.forecast - low.forecast as forecast,
    high.ret - low.ret as ret,
from deciles as high
inner join deciles as low using (formation_date, model)
where high.decile = 10 and low.decile = 1
