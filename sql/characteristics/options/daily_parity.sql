-- Grain: one row per stock and day with a near-the-money pair of 30 to 90 days. Reads only that day.
with near as (
    select
        chain,
        is_call,
        strike,
        mid,
    from chain_quotes
    inner join chains using (chain)
    where days between 30 and 90 and is_near_the_money(strike, spot)
),

pairs as (
    select
        date,
        chains.underlying,
        chains.spot,
        strike * exp(-zero_rates.rate * days / 365) + calls.mid - puts.mid as synthetic,
    from near as calls
    inner join near as puts using (chain, strike)
    inner join chains using (chain)
    inner join zero_rates using (date, days)
    where calls.is_call and not puts.is_call
)

select
    date,
    underlying,
    100 * fixed_point_sum(ln(spot / synthetic)) / count(*) as parity_gap,
from pairs
where synthetic > 0
group by date, underlying
