-- Grain: one row per formation date and security. Reads the 49 months that end on that date; of a security without a
-- position, only the 13 that industry momentum needs.
-- A stretch is a run of days that lie in the same windows. Summing over each first spares joining every day to the
-- windows of up to five formation dates.
with window_days as (
    select
        *,
        first_day + unnest(generate_series(0, last_day - first_day))::integer as date,
    from windows
),

stretches as (
    select
        date,
        max(first_day) as first_day,
        min(last_day) as last_day,
        min(months_back) <= 12 as is_recent,
    from window_days
    group by date
),

stretch_returns as (
    select
        stock_history.security,
        stretches.first_day,
        stretches.last_day,
        whole_sum(log_units(stock_history.ret)) as units,
    from stock_history
    inner join stretches using (date)
    where
        (stock_history.close is not null or stock_history.ret is not null)
        and (stretches.is_recent or stock_history.security in (select held.security from held))
    group by stock_history.security, stretches.first_day, stretches.last_day
),

memberships as (
    select distinct
        stretches.first_day,
        stretches.last_day,
        window_days.formation_date,
        window_days.months_back,
    from stretches
    inner join window_days using (date)
),

months as (
    select
        formation_date,
        security,
        months_back,
        whole_sum(units) as units,
    from stretch_returns
    inner join memberships using (first_day, last_day)
    group by formation_date, security, months_back
)

select
    formation_date,
    security,
    compounded(units, months_back, 0, 0) as mom1m,
    compounded(units, months_back, 5, 1) as mom6m,
    compounded(units, months_back, 11, 1) as mom12m,
    compounded(units, months_back, 35, 12) as mom36m,
    compounded(units, months_back, 5, 0) - compounded(units, months_back, 11, 6) as chmom,
    compounded(units, months_back, 11, 11) as season1,
    compounded(units, months_back, 23, 23) as season2,
    compounded(units, months_back, 35, 35) as season3,
    compounded(units, months_back, 47, 47) as season4,
from months
group by formation_date, security
