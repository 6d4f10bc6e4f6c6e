-- Grain: one row per formation date and stock with a position. Reads the month that ends on that date.
with two_sided as (
    select
        *,
        spot > 0 and strike > 0 and abs(ln(strike / spot)) <= 0.1 and expiry - formation_date between 30 and 91
        and open_interest > 0 and iv >= 0.01 as is_near,
    from filter_verdicts
    where ask > bid and bid > 0
),

at_formation as (
    select
        formation_date,
        underlying,
        sum(open_interest) as toi,
        avg(iv order by iv) filter (where is_near and is_call)
        - avg(iv order by iv) filter (where is_near and not is_call) as civpiv,
    from two_sided
    group by formation_date, underlying
    having bool_or(dropped_by is null)
),

-- Stock and option volume are compared over the same days.
over_month as (
    select
        windows.formation_date,
        activity.underlying,
        sum(activity.put_volume) / nullif(sum(activity.volume), 0) as pcratio,
        sum(activity.volume) / count(*) as vol,
        sum(activity.options_traded) / count(*) as nopt,
        avg(activity.premium order by activity.date) as dvol,
        avg(activity.spread order by activity.date) as pba,
        sum(stocks.volume order by activity.date)
        / nullif(100 * sum(activity.volume) filter (where stocks.volume is not null), 0) as so,
        sum(stocks.volume * stocks.close order by activity.date) / nullif(
            100 * sum(activity.premium order by activity.date) filter (where stocks.volume * stocks.close >= 0), 0
        ) as dso,
    from option_activity as activity
    inner join windows on activity.date between windows.first_day and windows.last_day
    left join stocks on activity.underlying = stocks.underlying and activity.date = stocks.date
    group by windows.formation_date, activity.underlying
)

select
    formation_date,
    underlying,
    over_month.so,
    over_month.dso,
    over_month.pcratio,
    over_month.pba,
    over_month.dvol,
    over_month.vol,
    over_month.nopt,
    at_formation.toi,
    at_formation.civpiv,
from at_formation
left join over_month using (formation_date, underlying)
