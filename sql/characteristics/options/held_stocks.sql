-- Grain: one row per formation date and stock with a position. Reads only that day.
with held as (
    select distinct
        formation_date,
        underlying,
        spot,
    from positions
)

select
    held.*,
    stocks.security,
from held
left join stocks on held.underlying = stocks.underlying and held.formation_date = stocks.date
