-- Grain: one row per row of `valued_days` and regular dividend that is to come, declared or projected, with the days
-- until it goes ex. Reads the dividends and splits known by that day. Amounts are per share of that day.
-- A special dividend lowers the strike as much as the stock, so it leaves an option's value alone.
with payments as (
    select
        valued_days.underlying,
        valued_days.date,
        valued_days.close,
        dividends.ex_date,
        sum(dividends.amount order by dividends.amount) as paid,
    from valued_days
    inner join dividends
        on
            valued_days.underlying = dividends.underlying
            and valued_days.date between dividends.known_date and dividends.ex_date + 390
    inner join dividend_reach on date_trunc('month', valued_days.date) = dividend_reach.month
    where dividends.kind = 'regular' and dividends.amount > 0 and dividends.known_date >= dividend_reach.known_since
    group by valued_days.underlying, valued_days.date, valued_days.close, dividends.ex_date
),

known as (
    select
        payments.*,
        paid / coalesce(product(splits.ratio order by splits.date), 1) as amount,
    from payments
    left join splits
        on payments.underlying = splits.underlying and splits.date between payments.ex_date + 1 and payments.date
    group by payments.underlying, payments.date, payments.close, payments.ex_date, payments.paid
),

-- Many sources do not mark a special dividend. One of over three times the usual amount is taken for such.
usual as (
    select *
    from known
    qualify amount <= 3 * quantile_disc(amount, 0.5) over (partition by underlying, date)
),

spaced as (
    select
        *,
        ex_date - lag(ex_date) over (partition by underlying, date order by ex_date) as gap,
    from usual
),

-- A lone payment is taken to be yearly.
schedules as (
    select
        underlying,
        date,
        close,
        list(ex_date order by ex_date) as ex_dates,
        list(amount order by ex_date) as amounts,
        case
            when median(gap) < 15 then 52
            when median(gap) < 55 then 12
            when median(gap) < 112 then 4
            when median(gap) < 270 then 2
            else 1
        end as a_year,
    from spaced
    group by underlying, date, close
),

-- Given a whole year of payments, each recurs 52 weeks later. Otherwise they follow the last one evenly. They are
-- of the latest amount, but half-yearly ones often alternate between a smaller and a larger.
projected as (
    select
        underlying,
        date,
        close,
        a_year,
        number,
        number % a_year - a_year as year_before,
        coalesce(ex_dates[-a_year] + 364 - ex_dates[-1] > 182 / a_year, false) as has_whole_year,
        if(
            has_whole_year,
            ex_dates[year_before] + 364 * (number // a_year + 1)::int,
            ex_dates[-1] + round(364 * (number + 1) / a_year)::int
        ) - date as days,
        if(has_whole_year and a_year = 2, amounts[year_before], amounts[-1]) as amount,
    from schedules
    cross join unnest(range(3 * a_year)) as payments_ahead (number)
)

select
    underlying,
    date,
    ex_date - date as days,
    amount,
from known
where ex_date > date
union all
-- A payment that is late is expected the next day. After three weeks the stock is taken to have stopped paying, as
-- is one that would yield over 25% a year.
select
    underlying,
    date,
    greatest(projected.days, 1) as days,
    amount,
from projected
window stock_day as (partition by underlying, date)
qualify
    min(projected.days) over stock_day >= -least(21, 182 / a_year)
    and max(amount) over stock_day * a_year <= 0.25 * close
