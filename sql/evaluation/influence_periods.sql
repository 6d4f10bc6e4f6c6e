-- Grain: one row per model, unit and period with an H-L return. A unit is a position, a stock or a period. For each,
-- the one is left out that moves the model's mean H-L most. A period that is left out has no `high_low`.
with spreads as (
    select
        formation_date,
        model,
        ret,
    from portfolio_returns
    where portfolio = 'H-L' and ret is not null
),

mean_spreads as (
    select
        model,
        exact_mean(ret) as mean_ret,
    from spreads
    group by model
),

top_positions as (
    select *
    from leg_stocks
    qualify
        row_number() over (partition by model order by abs(position_effect) desc, formation_date asc, contract_id asc)
        = 1
),

top_stocks as (
    select
        model,
        underlying,
    from leg_stocks
    group by model, underlying
    qualify row_number() over (partition by model order by abs(exact_sum(effect)) desc, underlying asc) = 1
),

top_stock_effects as (
    select
        formation_date,
        model,
        exact_sum(leg_stocks.effect) as effect,
    from leg_stocks
    semi join top_stocks using (model, underlying)
    group by formation_date, model
),

top_periods as (
    select
        model,
        formation_date,
    from spreads
    inner join mean_spreads using (model)
    qualify row_number() over (partition by model order by abs(ret - mean_ret) desc, formation_date asc) = 1
)

select
    spreads.*,
    'position' as unit,
    top.underlying,
    top.contract_id,
    top.formation_date as formed_on,
    spreads.ret - if(spreads.formation_date = top.formation_date, top.position_effect, 0) as high_low,
from spreads
inner join top_positions as top using (model)
union all
select
    spreads.*,
    'stock' as unit,
    top_stocks.underlying,
    null as contract_id,
    null as formed_on,
    spreads.ret - coalesce(top_stock_effects.effect, 0) as high_low,
from spreads
inner join top_stocks using (model)
left join top_stock_effects using (formation_date, model)
union all
select
    spreads.*,
    'period' as unit,
    null as underlying,
    null as contract_id,
    top.formation_date as formed_on,
    if(spreads.formation_date = top.formation_date, null, spreads.ret) as high_low,
from spreads
inner join top_periods as top using (model)
