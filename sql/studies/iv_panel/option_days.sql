-- Grain: one row per stock and day with standard contracts. Reads only that day.
with chains as (
    select
        date,
        underlying,
        sum(usable_count(volume) * is_call::int) as call_volume,
        sum(usable_count(volume) * (not is_call)::int) as put_volume,
        sum(usable_count(open_interest) * is_call::int) as call_oi,
        sum(usable_count(open_interest) * (not is_call)::int) as put_oi,
        count(*) as total_contracts,
        count(distinct expiry) as maturity_count,
        max(strike) - min(strike) as strike_dispersion,
    from quotes
    where is_standard
    group by date, underlying
),

-- The mean of the call's and the put's, or the one that there is.
at_the_money as (
    select
        date,
        underlying,
        100 * (min(iv) + max(iv)) / 2 as implied_vol_ref,
    from surface
    where days = 30 and abs(delta) = 50 and iv > 0
    group by date, underlying
)

select
    chains.*,
    at_the_money.implied_vol_ref,
    stocks.security,
from chains
left join at_the_money using (date, underlying)
left join stocks using (date, underlying)
