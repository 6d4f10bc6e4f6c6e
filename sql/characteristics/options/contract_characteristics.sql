-- Grain: one row per position. Reads only the formation date.
with contracts as (
    select
        positions.*,
        periods.due_date,
        atm.atm_iv,
        atm.low_strike,
        atm.high_strike,
        positions.expiry - positions.formation_date as ttm,
        (positions.expiry - positions.formation_date) / 365 as years,
    from positions
    inner join periods using (formation_date)
    left join atm_volatilities as atm
        on
            positions.formation_date = atm.date
            and positions.underlying = atm.underlying
            and positions.expiry = atm.expiry
),

distances as (
    select
        contracts.*,
        black_scholes_d1(spot, strike, years, zero_rates.rate, iv) as d1,
    from contracts
    left join zero_rates
        on contracts.formation_date = zero_rates.date and rate_days(contracts.ttm) = zero_rates.days
)

select
    formation_date,
    underlying,
    contract_id,
    bucket_name(bucket_number(ttm, is_call, strike, low_strike, high_strike)) as bucket,
    is_call::int as "C",  -- noqa: RF06
    (not is_call)::int as "P",  -- noqa: RF06
    (expiry <= due_date)::int as expiration_month,
    ttm,
    strike / spot as moneyness,
    ln(strike / spot) / (atm_iv * sqrt(years)) as m_degree,
    iv,
    atm_iv,
    delta,
    distances.gamma * spot / 100 as gamma,
    distances.theta / spot as theta,
    distances.vega / spot as vega,
    distances.vega * d1 * (d1 - iv * sqrt(years)) / iv / spot as volga,
    abs(delta) * spot / mid as embedlev,
    open_interest as oi,
    dollar_open_interest as doi,
    mid,
    (exact(ask) - exact(bid)) / mid as optspread,
from distances
