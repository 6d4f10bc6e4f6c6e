-- Grain: one row per formation date and stock with a position. Reads the 13 months that end on that date.
with held as (
    select distinct
        formation_date,
        underlying,
    from positions
),

days as (
    select
        windows.*,
        daily_returns.*,
    from daily_returns
    inner join windows on daily_returns.date between windows.first_day and windows.last_day
),

-- A month has a return only if the stock had a price before it.
months as (
    select
        formation_date,
        underlying,
        months_back,
        if(min(previous_date) < first_day, product(1 + ret order by date), null) as growth,
    from days
    group by formation_date, underlying, months_back, first_day
),

momentum as (
    select
        formation_date,
        underlying,
        max(growth) filter (where months_back = 0) - 1 as mom1m,
        if(
            count(growth) filter (where months_back between 1 and 5) = 5,
            product(growth order by months_back) filter (where months_back between 1 and 5) - 1,
            null
        ) as mom6m,
        if(
            count(growth) filter (where months_back between 1 and 11) = 11,
            product(growth order by months_back) filter (where months_back between 1 and 11) - 1,
            null
        ) as mom12m,
    from months
    group by formation_date, underlying
),

this_month as (
    select
        formation_date,
        underlying,
        avg((high - low) / ((high + low) / 2) order by date) as baspread,
        avg(abs(ret) / nullif(days.close * volume, 0) order by date) as ill,
        max(ret) as maxret,
        if(count(ret) >= 10, stddev_samp(ret order by date), null) as retvol,
        if(count(ret) >= 10, sqrt(252) * stddev_samp(ln(nullif(1 + ret, 0)) order by date), null) as rv,
        max(days.close) filter (where date = formation_date) as close,
        max(days.close * shares / 1000) filter (where date = formation_date and shares > 0) as market_value,
    from days
    where months_back = 0
    group by formation_date, underlying
)

select
    formation_date,
    underlying,
    this_month.baspread,
    this_month.close,
    this_month.ill,
    this_month.maxret,
    momentum.mom1m,
    momentum.mom6m,
    momentum.mom12m,
    this_month.retvol,
    this_month.rv,
    ln(this_month.market_value) as mve,
from held
left join this_month using (formation_date, underlying)
left join momentum using (formation_date, underlying)
