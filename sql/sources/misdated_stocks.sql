-- Grain: one row per stock in `stock_price_gaps`, for the `stock_prices` suite. Reads the month.
-- The options' price follows the previous close if the quotes are a day old, and the next if the closes are. The
-- differences are judged by their scatter, since a coming dividend shifts them all alike.
with differences as (
    select
        underlying,
        ln(price / listed_close) as same_day,
        ln(price / if(is_of_quotes, previous_close, next_close)) as other_day,
        suspects.is_of_quotes,
    from stock_price_gaps
    cross join (values (true), (false)) as suspects (is_of_quotes)
    where price > 0 and if(is_of_quotes, previous_close, next_close) is not null
),

-- The bound is higher for a stock with few days, whose scatter is less sure. Medians keep one stale day from deciding.
stocks as (
    select
        underlying,
        is_of_quotes,
        count(*) as days,
        count(*) >= 3 and mad(same_day) > 0.001
        and mad(same_day) > (3 + 120 / (count(*) - 1) ^ 2) * greatest(mad(other_day), stddev_pop(other_day) / 3)
            as is_old,
    from differences
    group by underlying, is_of_quotes
),

judged as (
    select
        *,
        is_old and (days >= 10 or avg(is_old::int) over (partition by is_of_quotes) >= $stray_share) as is_refused,
    from stocks
)

select
    (is_refused and is_of_quotes)::int as has_old_quotes,
    (is_refused and not is_of_quotes)::int as has_old_closes,
    array_to_string((list(underlying) filter (where is_refused) over same_fault)[:10], ', ')
    || if(count_if(is_refused) over same_fault > 10, ' and more', '') as place,
from judged
window
    same_fault as (
        partition by is_of_quotes order by underlying rows between unbounded preceding and unbounded following
    )
order by underlying, is_of_quotes
