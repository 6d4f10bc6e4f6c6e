-- Grain: one row per row of `members`, weighted so that no stock has more than `$cap` of its quantile. What a stock
-- gives up goes to those below the cap, in proportion to their weights; a stock's own contracts keep their proportions.
-- Too few stocks to fill a quantile at the cap get equal weights. Reads only what is known at formation.
with stocks as (
    select
        cell,
        quantile,
        underlying,
        sum(in_units(weight)) as units,
    from members
    where weight > 0
    group by cell, quantile, underlying
),

-- `scale` fills the quantile if every larger stock is at the limit, and this one and the smaller ones are below it.
-- Any wrong guess of how many are at the limit gives a smaller scale, so the right one is the largest.
guessed as (
    select
        *,
        greatest($cap::double, 1 / count(*) over (partition by cell, quantile)) as stock_limit,
        row_number() over (partition by cell, quantile order by units desc, underlying desc) - 1 as larger_stocks,
        sum(units) over (partition by cell, quantile order by units, underlying) as units_up_to,
        (1 - larger_stocks * stock_limit) / from_units(units_up_to) as scale,
    from stocks
),

scales as (
    select
        cell,
        quantile,
        underlying,
        least(max(scale) over (partition by cell, quantile), stock_limit / from_units(units)) as stock_scale,
    from guessed
)

select
    members.* exclude (weight, quantile),
    members.weight * coalesce(scales.stock_scale, 0) as weight,
from members
left join scales using (cell, quantile, underlying)
