-- Grain: one row per row of `maturities` whose stock has a price and a surface on that day. Reads only that day.
with curve as (
    select
        date,
        underlying,
        days,
        (min(iv) + max(iv)) / 2 as iv,
    from surface
    semi join maturities using (date)
    where abs(delta) = 50 and iv > 0
    group by date, underlying, days
    having count(*) = 2
),

priced as (
    select
        date,
        underlying,
        maturities.expiry,
        maturities.expiry - date as days,
        stocks.close as spot,
    from maturities
    inner join stocks using (date, underlying)
    where stocks.close > 0 and maturities.expiry >= date
),

neighbours as (
    select
        date,
        underlying,
        priced.expiry,
        priced.days,
        priced.spot,
        max(if(curve.days <= priced.days, curve.days, null)) as shorter_days,
        min(if(curve.days > priced.days, curve.days, null)) as longer_days,
        arg_max(curve.iv, if(curve.days <= priced.days, curve.days, null)) as shorter_iv,
        arg_min(curve.iv, if(curve.days > priced.days, curve.days, null)) as longer_iv,
    from priced
    inner join curve using (date, underlying)
    group by date, underlying, priced.expiry, priced.days, priced.spot
),

-- Total variance is linear between two maturities, and volatility is flat beyond the first and the last.
interpolated as (
    select
        *,
        coalesce(
            sqrt(
                (
                    shorter_iv * shorter_iv * shorter_days * (longer_days - days)
                    + longer_iv * longer_iv * longer_days * (days - shorter_days)
                ) / (longer_days - shorter_days) / nullif(days, 0)
            ),
            shorter_iv,
            longer_iv
        ) as atm_iv,
    from neighbours
)

select
    date,
    underlying,
    expiry,
    days,
    atm_iv,
    spot * exp(-atm_iv * sqrt(days / 365)) as low_strike,
    spot * exp(atm_iv * sqrt(days / 365)) as high_strike,
from interpolated
