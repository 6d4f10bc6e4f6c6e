-- Grain: one row per formation date and stock with a position. Reads nothing dated after that day.
with tested as (
    select
        formation_date,
        underlying,
        security,
        cusip,
    from held
    semi join periods using (formation_date)
),

last_quarter as (
    select
        formation_date,
        underlying,
        stddev_samp(ln(1 + ret) order by date) * sqrt(252) as volatility,
        kurtosis(ret order by date) as kurtosis,
    from tested
    inner join stock_history using (security)
    where date between formation_date - 90 and formation_date and ret > -1
    group by formation_date, underlying
    having count(*) >= 30
),

-- Over the shares outstanding at the quarter's end, since the stock may have split since.
holders as (
    select
        formation_date,
        underlying,
        arg_max(ownership.shares / stock_history.shares, (report_date, date)) as ownership,
    from tested
    inner join ownership using (cusip)
    inner join stock_history using (security)
    where
        known_date between formation_date - 95 and formation_date
        and date between report_date - 5 and report_date
        and stock_history.shares > 0
    group by formation_date, underlying
),

counts as (
    select
        periods.formation_date,
        analysts.cusip,
        arg_max(analysts.analysts, analysts.date) as following,
    from periods
    inner join analysts on analysts.date between periods.formation_date - 45 and periods.formation_date
    group by periods.formation_date, analysts.cusip
)

select
    formation_date,
    underlying,
    last_quarter.volatility,
    last_quarter.kurtosis,
    holders.ownership,
    -- Where other stocks have a count, one that has none is followed by nobody.
    case
        when tested.cusip is not null and count(counts.following) over (partition by formation_date) > 0
            then coalesce(counts.following, 0)
    end as analysts,
from tested
left join last_quarter using (formation_date, underlying)
left join holders using (formation_date, underlying)
left join counts using (formation_date, cusip)
