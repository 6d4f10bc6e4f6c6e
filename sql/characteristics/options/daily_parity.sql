-- Grain: one row per stock and day of the month with a near-the-money pair of 30 to 90 days. Reads only that day.
with near as (
    select
        quotes.*,
        stocks.close as spot,
        quotes.expiry - date as days,
    from standard_quotes as quotes
    inner join stocks using (date, underlying)
    semi join days using (date)
    where quotes.expiry - date between 30 and 90 and is_near_the_money(quotes.strike, stocks.close)
),

pairs as (
    select
        date,
        underlying,
        calls.spot,
        strike * exp(-zero_rates.rate * days / 365) + calls.mid - puts.mid as synthetic,
    from near as calls
    inner join near as puts using (date, underlying, days, strike)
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
