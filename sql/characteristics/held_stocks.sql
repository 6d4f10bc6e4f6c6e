-- Grain: one row per formation date and stock with a position. Reads the formation date only.
with held as (
    select distinct
        formation_date,
        underlying,
    from positions
)

select
    held.formation_date,
    held.underlying,
    stocks.security,
    stocks.close as spot,
from held
left join stocks on held.underlying = stocks.underlying and held.formation_date = stocks.date
