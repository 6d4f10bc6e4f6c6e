-- Grain: one row per row of `featured`, way of sorting, kind of costs and share of the spread. Cost-aware sorting moves
-- each forecast toward zero by the cost expected at formation, and drops those that reach it.
with grid as (
    select
        sortings.sorting,
        kinds.costs,
        shares.share,
    from (values ('plain'), ('cost_aware')) as sortings (sorting)
    cross join (values ('options'), ('hedged'), ('margined')) as kinds (costs)
    cross join (values (0.25::double), (0.5), (0.75), (1)) as shares (share)
),

priced as (
    select
        featured.* exclude (cell, signal, share, hedge_cost, long_fee, short_fee, long_scale, short_scale),
        struct_insert(featured.cell, sorting := grid.sorting, costs := grid.costs, share := grid.share) as cell,
        grid.sorting,
        grid.share,
        (grid.costs != 'options')::int as pays_hedge,
        pays_hedge * featured.hedge_cost as hedge_cost,
        pays_hedge * featured.long_fee as long_fee,
        pays_hedge * featured.short_fee as short_fee,
        if(grid.costs = 'margined', expected.capital / expected.long_margin, 1) as long_scale,
        if(grid.costs = 'margined', expected.capital / expected.short_margin, 1) as short_scale,
        abs(featured.forecast) - trading_cost(
            grid.share,
            expected.option_cost,
            pays_hedge * expected.hedge_cost,
            pays_hedge
            * fee_to_pay(featured.model, featured.forecast, expected.long_fee, expected.short_fee, expected.known_fee)
        ) as edge,
    from featured
    inner join expected_costs as expected using (formation_date, contract_id)
    cross join grid
)

select
    *,
    if(sorting = 'plain', forecast, edge * if(forecast > 0, long_scale, -short_scale)) as signal,
from priced
where sorting = 'plain' or edge > 0
