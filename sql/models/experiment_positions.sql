-- Grain: one row per position that the experiment takes. Reads only the formation date.
-- Stocks of equal market value are ordered by name.
with largest as (
    select
        formation_date,
        underlying,
    from stock_characteristics
    where mve is not null
    qualify row_number() over (partition by formation_date order by mve desc, underlying asc) <= $largest_stocks
),

margined as (
    select
        formation_date,
        underlying,
        contract_id,
        hedged_capital(delta, spot, mid) as capital,
        margins.long_margin,
    from positions
    inner join margins using (formation_date, contract_id)
)

select
    formation_date,
    contract_id,
    if($is_per_margin, margined.capital / margined.long_margin, 1) as scale,
from margined
inner join contract_characteristics using (formation_date, underlying, contract_id)
left join largest using (formation_date, underlying)
where
    (not $is_short_term_atm or contract_characteristics.bucket = 'short_term_atm')
    and ($largest_stocks is null or largest.underlying is not null)
