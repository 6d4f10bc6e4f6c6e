-- Grain: one row per formation date and stock with a position. Reads the month that ends on that date.
with in_month as (
    select
        held_stocks.formation_date,
        activity.*,
        -- Stock and option volume are compared over the same days.
        if(activity.volume is null, null, stock_history.volume) as shares_traded,
        if(activity.volume is null, null, stock_history.volume * stock_history.close) as dollars_traded,
    from held_stocks
    inner join windows on held_stocks.formation_date = windows.formation_date and windows.months_back = 0
    inner join option_activity as activity
        on held_stocks.underlying = activity.underlying and activity.date between windows.first_day and windows.last_day
    left join stock_history on held_stocks.security = stock_history.security and activity.date = stock_history.date
)

select
    formation_date,
    underlying,
    fixed_point_sum(shares_traded)
    / nullif(sum(share_volume) filter (where shares_traded is not null), 0) as so,
    fixed_point_sum(dollars_traded)
    / nullif(100 * fixed_point_sum(if(dollars_traded is null, null, premium)), 0) as dso,
    case
        when sum(short_call_volume) >= 25 and sum(short_put_volume) >= 25
            then
                fixed_point_sum(shares_traded)
                / nullif(sum(short_share_volume) filter (where shares_traded is not null), 0)
    end as modso,
    sum(put_volume) / nullif(sum(volume), 0) as pcratio,
    sum(volume) / nullif(count(volume), 0) as vol,
    sum(options_traded) / nullif(count(options_traded), 0) as nopt,
    avg(premium order by date) as dvol,
    avg(spread order by date) as pba,
    avg(absolute_impact order by date) as ailliq,
    avg(relative_impact order by date) as pilliq,
    avg(skew order by date) as skewiv,
    avg(parity_gap order by date) as pcpv,
from in_month
group by formation_date, underlying
