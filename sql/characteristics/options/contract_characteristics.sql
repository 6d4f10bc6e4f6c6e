-- Grain: one row per position. Reads only the formation date.
with contracts as (
    select
        positions.*,
        periods.due_date,
        rates.rate,
        (positions.expiry - positions.formation_date) / 365 as years,
    from positions
    inner join periods using (formation_date)
    inner join rates on positions.formation_date = rates.date
),

distances as (
    select
        *,
        black_scholes_d1(spot, strike, years, rate, iv) as d1,
    from contracts
)

select
    formation_date,
    underlying,
    contract_id,
    iv,
    delta,
    mid,
    is_call::int as "C",  -- noqa: RF06
    (not is_call)::int as "P",  -- noqa: RF06
    (expiry <= due_date)::int as expiration_month,
    expiry - formation_date as ttm,
    strike / spot as moneyness,
    distances.gamma * spot / 100 as gamma,
    distances.theta / spot as theta,
    distances.vega / spot as vega,
    distances.vega * d1 * (d1 - iv * sqrt(years)) / iv / spot as volga,
    abs(delta) * spot / mid as embedlev,
    open_interest as oi,
    dollar_open_interest as doi,
    (exact(ask) - exact(bid)) / mid as optspread,
from distances
