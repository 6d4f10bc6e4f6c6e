-- Grain: one row per period, model and leg: its largest stock.
select
    formation_date,
    model,
    leg,
    underlying,
    weight as largest_weight,
    count(*) over (partition by formation_date, model, leg) as stocks,
from leg_stocks
qualify row_number() over (partition by formation_date, model, leg order by weight desc, underlying asc) = 1
