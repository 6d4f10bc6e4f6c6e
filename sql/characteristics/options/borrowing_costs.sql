-- Grain: one row per formation date and stock with a near-the-money pair.
-- Reads that date, and the dividends that were known on it.
with pairs as (
    select
        *,
        days = arg_min(days, (abs(days - 30), days)) over (partition by formation_date, underlying) as is_front,
    from month_end_pairs
    where months_back = 0 and days > 0 and is_near_the_money(strike, spot)
),

maturities as (
    select distinct
        formation_date,
        underlying,
        days,
    from pairs
),

payments as (
    select
        underlying,
        date as formation_date,
        days,
        amount,
    from coming_dividends
    union all
    select
        valued_days.underlying,
        valued_days.date as formation_date,
        dividends.ex_date - valued_days.date as days,
        dividends.amount,
    from valued_days
    inner join dividends
        on
            valued_days.underlying = dividends.underlying
            and valued_days.date between dividends.known_date and dividends.ex_date - 1
    where dividends.kind = 'special'
),

payouts as (
    select
        maturities.*,
        fixed_point_sum(payments.amount) as cash,
        fixed_point_sum(payments.amount * exp(-zero_rates.rate * zero_rates.days / 365)) as present_cash,
    from maturities
    inner join payments
        on
            maturities.underlying = payments.underlying
            and maturities.formation_date = payments.formation_date
            and maturities.days >= payments.days
    inner join zero_rates
        on maturities.formation_date = zero_rates.date and rate_days(payments.days) = zero_rates.days
    group by maturities.formation_date, maturities.underlying, maturities.days
),

discounted as (
    select
        pairs.*,
        zero_rates.rate,
        exp(zero_rates.rate * pairs.days / 365) as growth,
        coalesce(payouts.cash, 0) as cash,
        coalesce(payouts.present_cash, 0) as present_cash,
    from pairs
    left join payouts using (formation_date, underlying, days)
    inner join zero_rates on pairs.formation_date = zero_rates.date and rate_days(pairs.days) = zero_rates.days
),

-- The price of a share built from the pair and a bond, over the stock's own.
synthetic as (
    select
        *,
        (call_less_put + (strike + cash) / growth) / spot as with_cash,
        (call_less_put + strike / growth + present_cash) / spot as with_present_cash,
    from discounted
)

select
    formation_date,
    underlying,
    median(growth * (with_cash - 1)) filter (where is_front) as fric,
    median((1 - pow(with_present_cash, 1 / days)) / exp(-rate / 365))
    filter (where days between 15 and 90 and with_present_cash > 0) as shrtfee,
from synthetic
-- Without a dividend source, a dividend would pass for a cost of borrowing.
where $has_dividends
group by formation_date, underlying
