-- Grain: one row per row of `index_components`. An index is the mean of the decile ranks of the components that a
-- member has, if it has over half of them, cut into quintiles. Equal values share a decile or a quintile.
with signed as (
    select distinct
        formation_date,
        'stock_frictions' as name,
        underlying as member,
        [idiovol, -mve, -age, -ownership, -analysts] as components,
    from index_components
    union all
    select
        formation_date,
        'option_frictions' as name,
        contract_id as member,
        [optspread, margin, -doi, -bucket_vol, ivvol, kurtosis, baspread] as components,
    from index_components
    union all
    select
        formation_date,
        'mispricing' as name,
        contract_id as member,
        [volatility_gap, price_gap, forecast_size] as components,
    from index_components
),

stacked as (
    select
        * exclude (components),
        len(components) as expected,
        generate_subscripts(components, 1) as component,
        unnest(components) as value,
    from signed
),

ranked as (
    select
        *,
        rank_group(value, (formation_date, name, component), 10) as decile,
    from stacked
    where isfinite(value)
),

scores as (
    select
        formation_date,
        name,
        member,
        sum(decile) / count(*) as score,
    from ranked
    group by formation_date, name, member, expected
    having 2 * count(*) > expected
),

quintiles as (
    select
        *,
        rank_group(score, (formation_date, name), 5) as quintile,
    from scores
),

by_member as (
    select
        formation_date,
        member,
        max(quintile) filter (where name = 'stock_frictions') as stock_frictions,
        max(quintile) filter (where name = 'option_frictions') as option_frictions,
        max(quintile) filter (where name = 'mispricing') as mispricing,
    from quintiles
    group by formation_date, member
)

select
    index_components.*,
    stock.stock_frictions,
    contract.option_frictions,
    contract.mispricing,
from index_components
left join by_member as stock
    on index_components.formation_date = stock.formation_date and index_components.underlying = stock.member
left join by_member as contract
    on index_components.formation_date = contract.formation_date and index_components.contract_id = contract.member
