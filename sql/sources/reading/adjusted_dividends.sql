-- Grain: one row per row of `adjustments` that is no split. Reads only that row. Strikes are cut by the cash that is
-- paid, and terms that cannot be followed are taken for a spin-off's.
select
    underlying,
    date as ex_date,
    strike_cut as amount,
    if(strike_cut is null, 'spinoff', 'special') as kind,
    true as is_carried,
    true as is_from_strikes,
from adjustments
where split is null
