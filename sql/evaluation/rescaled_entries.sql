-- Grain: one row per row of `featured` and strategy that keeps the deciles but changes the weights or the denominator.
with terms as (
    select
        featured.*,
        expected_costs.capital,
        expected_costs.long_margin,
        expected_costs.short_margin,
        expected_costs.leverage,
        portfolio_members.decile,
    from featured
    inner join expected_costs using (formation_date, contract_id)
    inner join portfolio_members using (formation_date, model, contract_id)
),

decile_leverage as (
    select
        cell,
        decile,
        weighted_mean(leverage, weight) as mean_leverage,
    from terms
    group by cell, decile
),

scaled as (
    select
        terms.* exclude (cell, weight, long_scale, short_scale),
        struct_insert(cell, strategy := strategies.strategy) as cell,
        decile as quantile,
        if(strategy = 'equal_weights', 1, terms.weight) as weight,
        case strategy
            when 'margin_scaled' then capital / long_margin
            when 'delevered_contracts' then 1 / leverage
            when 'delevered_deciles' then 1 / mean_leverage
            else 1
        end as buying_scale,
        if(strategy = 'margin_scaled', capital / short_margin, buying_scale) as short_scale,
    from terms
    inner join decile_leverage using (cell, decile)
    cross join (
        values ('equal_weights'), ('margin_scaled'), ('delevered_contracts'), ('delevered_deciles')
    ) as strategies (strategy)
)

-- A contract with a delta of zero has no leverage to divide by.
select
    *,
    buying_scale as long_scale,
from scaled
where isfinite(buying_scale)
