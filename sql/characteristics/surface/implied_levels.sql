-- Grain: one row per formation date and stock with a recent surface. Reads nothing after the formation date.
with today as (
    select *
    from recent_volatilities
    where days_back = 0
),

month_ago as (
    select *
    from recent_volatilities
    where months_back = 1 and is_near_month_end
    qualify days_back = min(days_back) over (partition by formation_date, underlying)
),

variation as (
    select
        formation_date,
        underlying,
        stddev_pop(mean_iv order by days_back) / avg(mean_iv order by days_back) as ivvol,
    from recent_volatilities
    where days_back < 20
    group by formation_date, underlying
    having count(mean_iv) >= 12
)

select
    formation_date,
    underlying,
    variation.ivvol,
    today.mean_iv,
    today.call_iv - today.put_iv as atm_civpiv,
    today.call_iv - month_ago.call_iv as dciv,
    today.put_iv - month_ago.put_iv as dpiv,
from today
left join month_ago using (formation_date, underlying)
full join variation using (formation_date, underlying)
