-- Grain: one row per row of `chains` whose stock has a price and a surface on that day. Reads only that day.
-- Where a maturity has only the call or only the put, that one serves.
with curve as (
    select
        date,
        underlying,
        days,
        (min(iv) + max(iv)) / 2 as iv,
    from surface
    where abs(delta) = 50 and iv > 0 and date >= (select min(chains.date) from chains)
    group by date, underlying, days
),

segments as (
    select
        date,
        underlying,
        days as start_days,
        iv as start_iv,
        lead(days) over maturities as end_days,
        lead(iv) over maturities as end_iv,
        if(lag(days) over maturities is null, 0, days) as serves_from,
    from curve
    window maturities as (partition by date, underlying order by days)
),

-- Total variance is linear between two maturities, and volatility is flat beyond the first and the last.
interpolated as (
    select
        chains.*,
        case
            when days <= start_days or end_days is null then start_iv
            else sqrt(
                (
                    start_iv * start_iv * start_days * (end_days - days)
                    + end_iv * end_iv * end_days * (days - start_days)
                ) / (end_days - start_days) / days
            )
        end as atm_iv,
    from chains
    inner join segments using (date, underlying)
    where spot > 0 and days >= serves_from and (days < end_days or end_days is null)
)

select
    *,
    spot * exp(-atm_iv * sqrt(days / 365)) as low_strike,
    spot * exp(atm_iv * sqrt(days / 365)) as high_strike,
from interpolated
