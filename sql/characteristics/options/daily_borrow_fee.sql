-- Grain: one row per stock and day with a near-the-money pair of 15 to 90 days. Reads only that day.
-- A fee for borrowing the stock acts like a dividend: it makes the put dear and the call cheap. Their implied
-- volatilities already allow for interest, known dividends and early exercise, so the fee is the yield that would
-- bring the two together.
with near as (
    select
        chain,
        is_call,
        strike,
        iv,
    from chain_quotes
    inner join chains using (chain)
    where days between 15 and 90 and is_near_the_money(strike, spot) and iv is not null
),

pairs as (
    select
        date,
        chains.underlying,
        days / 365 as years,
        puts.iv - calls.iv as iv_gap,
        black_scholes_d1(spot, strike, days / 365, 0, (calls.iv + puts.iv) / 2) as d1,
    from near as calls
    inner join near as puts using (chain, strike)
    inner join chains using (chain)
    where calls.is_call and not puts.is_call
)

select
    date,
    underlying,
    median(iv_gap * exp(-d1 * d1 / 2) / sqrt(2 * pi() * years)) as implied_fee,
from pairs
group by date, underlying
