-- Grain: one row per formation date and stock with all eight maturities. Reads the formation date only.
with variances as (
    select
        held_stocks.formation_date,
        held_stocks.underlying,
        surface.days,
        pow((min(surface.iv) + max(surface.iv)) / 2, 2) * surface.days / 365 as variance,
    from held_stocks
    inner join surface on held_stocks.underlying = surface.underlying and held_stocks.formation_date = surface.date
    where surface.days in (30, 60, 91, 122, 152, 182, 273, 365) and abs(surface.delta) = 50 and surface.iv > 0
    group by held_stocks.formation_date, held_stocks.underlying, surface.days
    having count(*) = 2
),

increments as (
    select
        formation_date,
        underlying,
        days,
        variance - lag(variance, 1, 0) over (partition by formation_date, underlying order by days) as added,
    from variances
)

select
    formation_date,
    underlying,
    sum(added * days order by days) / sum(added order by days) as ivd,
from increments
group by formation_date, underlying
having count(*) = 8
