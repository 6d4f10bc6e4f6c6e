-- Grain: one row per day, stock and listed or fixed maturity. Reads that day and the dividends known by then.
with priced_days as (
    select
        date,
        underlying,
        close,
    from stocks
    semi join smile_expiries using (date, underlying)
    where close > 0
),

horizons as (
    select
        date,
        underlying,
        days,
    from smile_expiries
    union distinct
    select
        priced_days.date,
        priced_days.underlying,
        smile_maturities.days,
    from priced_days
    cross join smile_maturities
),

escrows as (
    select
        horizons.date,
        horizons.underlying,
        horizons.days,
        sum(exact(coming.amount * exp(-zero_rates.rate * coming.days / 365))) as escrow,
    from horizons
    inner join coming_dividends as coming
        on horizons.date = coming.date and horizons.underlying = coming.underlying and horizons.days >= coming.days
    inner join zero_rates on coming.date = zero_rates.date and rate_days(coming.days) = zero_rates.days
    group by horizons.date, horizons.underlying, horizons.days
)

select
    horizons.date,
    horizons.underlying,
    horizons.days,
    (priced_days.close - coalesce(escrows.escrow, 0)) * exp(zero_rates.rate * horizons.days / 365) as forward,
from horizons
inner join priced_days using (date, underlying)
left join escrows using (date, underlying, days)
inner join zero_rates on horizons.date = zero_rates.date and rate_days(horizons.days) = zero_rates.days
where forward > 0
