-- Grain: one row per trading day or Friday of the month that has a return. Reads nothing dated after that day.
with weekly as (
    select
        friday as date,
        from_units(sum(in_units(ret))) / count(*) as weekly_mean,
    from weekly_returns
    where in_universe
    group by friday
),

five_days as (
    select
        date,
        product(1 + factors.rf order by date) over last_5 - 1 as riskless,
        product(1 + factors.rf + factors.mktrf order by date) over last_5 - 1 as market,
    from calendar
    left join factors using (date)
    window last_5 as (order by calendar.day_number range 4 preceding)
    qualify count(factors.rf + factors.mktrf) over last_5 = 5
)

select
    date,
    weekly.weekly_mean,
    five_days.riskless,
    five_days.market - five_days.riskless as market_excess,
    bear_spreads.ret - five_days.riskless as bear_excess,
from five_days
left join bear_spreads using (date)
full join weekly using (date)
where date between $first_day and $last_day
