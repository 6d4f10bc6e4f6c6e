-- Grain: one row per formation date, stock and day of the last two months with a 30-day volatility at the money.
-- Reads nothing after the formation date.
with at_the_money as (
    select
        date,
        underlying,
        max(iv) filter (where delta = 50) as call_iv,
        max(iv) filter (where delta = -50) as put_iv,
    from surface
    where days = 30 and abs(delta) = 50 and iv > 0
    group by date, underlying
),

recent_days as (
    select
        windows.formation_date,
        windows.months_back,
        numbered_days.date,
        max(numbered_days.day) over (partition by windows.formation_date) - numbered_days.day as days_back,
        max(numbered_days.day) over (partition by windows.formation_date, windows.months_back) - numbered_days.day
        <= $max_days_early as is_near_month_end,
    from windows
    inner join numbered_days on numbered_days.date between windows.first_day and windows.last_day
    where windows.months_back <= 1
)

select
    formation_date,
    underlying,
    months_back,
    days_back,
    is_near_month_end,
    call_iv,
    put_iv,
    (call_iv + put_iv) / 2 as mean_iv,
from recent_days
inner join at_the_money using (date)
inner join held_stocks using (formation_date, underlying)
