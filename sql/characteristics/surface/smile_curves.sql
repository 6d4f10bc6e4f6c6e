-- Grain: one row per formation date, stock and maturity with four distinct points out of the money.
-- Reads the formation date only. Strikes are shares of the stock price.
with points as (
    select
        held_stocks.formation_date,
        held_stocks.underlying,
        surface.days,
        surface.strike / held_stocks.spot as moneyness,
        -- A call and a put may share a strike.
        (min(surface.iv) + max(surface.iv)) / 2 as iv,
    from held_stocks
    inner join surface on held_stocks.underlying = surface.underlying and held_stocks.formation_date = surface.date
    where
        surface.days in (30, 91, 182, 273, 365)
        and surface.delta > -50
        and surface.delta <= 50
        and surface.iv > 0
        and surface.strike > 0
        and held_stocks.spot > 0
    group by held_stocks.formation_date, held_stocks.underlying, surface.days, moneyness
),

curves as (
    select
        formation_date,
        underlying,
        days,
        list(moneyness order by moneyness) as strikes,
        list(iv order by moneyness) as ivs,
    from points
    group by formation_date, underlying, days
    having count(*) >= 4
)

select
    curves.formation_date,
    curves.underlying,
    curves.days,
    zero_rates.rate,
    curves.strikes,
    curves.ivs,
from curves
inner join zero_rates on curves.formation_date = zero_rates.date and curves.days = zero_rates.days
where zero_rates.rate is not null
order by curves.days
