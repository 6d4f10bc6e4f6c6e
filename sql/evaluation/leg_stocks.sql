-- Grain: one row per cell of `members`, leg of its H-L portfolio and stock with a weight in that leg.
-- An effect is what H-L loses when the stock or position is left out and the rest of the leg is scaled up to replace
-- it. A leg that is left empty earns zero. The sums are in exact units, so an empty leg has a weight of exactly zero.
with held as (
    select
        formation_date,
        model,
        underlying,
        contract_id,
        if(quantile = 1, 'short', 'long') as leg,
        in_units(weight) as own_weight,
        in_units(weight * if(quantile = 1, -ret, ret)) as own_gain,
    from members
    where quantile in (1, quantiles) and weight > 0
    qualify min(quantile) over (partition by cell) < max(quantile) over (partition by cell)
),

totals as (
    select
        *,
        sum(own_weight) over whole_leg as leg_weight,
        sum(own_gain) over whole_leg as leg_gain,
        sum(own_weight) over stock as stock_weight,
        sum(own_gain) over stock as stock_gain,
    from held
    window
        whole_leg as (partition by formation_date, model, leg),
        stock as (partition by formation_date, model, leg, underlying)
)

select
    formation_date,
    model,
    leg,
    underlying,
    contract_id,
    stock_weight / leg_weight as weight,
    leg_gain / leg_weight - coalesce((leg_gain - stock_gain) / nullif(leg_weight - stock_weight, 0), 0) as effect,
    leg_gain / leg_weight - coalesce((leg_gain - own_gain) / nullif(leg_weight - own_weight, 0), 0) as position_effect,
from totals
qualify
    row_number() over (
        partition by formation_date, model, leg, underlying order by abs(position_effect) desc, contract_id asc
    ) = 1
