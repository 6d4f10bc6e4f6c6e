-- Grain: one row per stock in `stock_price_gaps`, for the `stock_prices` suite. Reads the month.
-- Quotes from before the close differ from it at random. An adjustment is the same on every day, so its t-statistic is
-- large; chance passes the bound in under one month of a thousand, and less the more days there are.
with stocks as (
    select
        underlying,
        count(*) as days,
        median(lowest) as ratio,
        median(highest) as highest_ratio,
        quantile_disc(lowest, 0.25) > 1.25 or quantile_disc(highest, 0.75) < 0.6 as is_far,
        min(lowest) > 1.08 or (
            count(*) >= 3 and median(lowest) > 1.0025
            and (avg(lowest) - 1) * sqrt(count(*)) > (5 + 150 / (count(*) - 1) ^ 2) * stddev_samp(lowest)
        ) as is_below,
    from stock_price_gaps
    group by underlying
)

select
    (is_far and ($is_own_source or avg(is_far::int) over () >= $stray_share))::int as is_far,
    (is_below and (($is_own_source and days >= 10) or avg(is_below::int) over () >= $stray_share))::int as is_below,
    format(
        'the quotes put {} at {:.4g} times its close', underlying, if(is_below, ratio, highest_ratio)
    ) as place,
from stocks
order by underlying
