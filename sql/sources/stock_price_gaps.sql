-- Grain: one row per stock and day on which the quotes show its price. Reads only that day. `lowest` and `highest`
-- bound that price, over the close. At prices that can be traded, S - D - K <= C - P <= S - K exp(-rT).
with pairs as (
    select
        date,
        underlying,
        expiry,
        strike,
        sum(if(is_call, bid, -ask)) as sold,
        sum(if(is_call, ask, -bid)) as bought,
    from candidate
    where is_standard and expiry - date between 1 and 400 and is_two_sided(bid, ask)
    group by date, underlying, expiry, strike
    having count(*) = 2 and count_if(is_call) = 1
),

-- The three strikes of the first expiry that are nearest the money by their own prices, whatever the close says.
nearest as (
    select *
    from pairs
    qualify row_number() over (partition by date, underlying order by expiry, abs(sold + bought), strike) <= 3
),

-- The rate is raised by two points, since it may be a rough constant.
implied as (
    select
        date,
        underlying,
        min(sold + strike * exp(-(zero_rates.rate + 0.02) * (expiry - date) / 365)) as lowest,
        max(bought + strike) as highest,
    from nearest
    inner join zero_rates using (date)
    where zero_rates.days = 30
    group by date, underlying
    having count(*) = 3
),

spots as (
    select
        date,
        underlying,
        quantile_disc(spot, 0.5) as spot,
    from raw_quotes
    where spot > 0
    group by date, underlying
)

select
    date,
    underlying,
    greatest(implied.lowest, spots.spot) / stocks.close as lowest,
    coalesce(implied.highest, spots.spot) / stocks.close as highest,
from stocks
left join implied using (date, underlying)
left join spots using (date, underlying)
where stocks.close > 0 and coalesce(implied.lowest, spots.spot) is not null
