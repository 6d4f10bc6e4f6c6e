-- Grain: one row per stock and day on which the quotes show its price, for the `stock_prices` suite. Reads the month.
-- `lowest` and `highest` bound that price, over the close. `price` is its best estimate, in dollars.
-- The rate is raised by two points, since it may be a rough constant.
with implied as (
    select
        date,
        underlying,
        median(price - strike * (1 - exp(-zero_rates.rate * years))) as price,
        min(sold + strike * exp(-(zero_rates.rate + 0.02) * years)) as lowest,
        max(bought + strike) as highest,
    from nearest_pairs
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
),

-- A few contradictions have been dealt with. More are a fault of the whole file, which the source's own closes show.
closes as (
    select
        date,
        underlying,
        listed_close(stocks.close, rejected, rejected_price) as listed_close,
        lag(listed_close) over stock as previous_close,
        lead(listed_close) over stock as next_close,
    from stocks
    where listed_close(stocks.close, rejected, rejected_price) > 0
    window stock as (partition by underlying order by date)
    qualify coalesce(rejected = 'both', true) or count(rejected) over (partition by underlying) > 3
)

select
    closes.*,
    coalesce(implied.price, spots.spot) as price,
    greatest(implied.lowest, spots.spot) / listed_close as lowest,
    coalesce(implied.highest, spots.spot) / listed_close as highest,
from closes
left join implied using (date, underlying)
left join spots using (date, underlying)
where coalesce(implied.lowest, spots.spot) is not null
