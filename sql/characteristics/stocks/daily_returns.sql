-- Grain: one row per stock with a position and day with a price. Reads nothing dated after that day.
with beside_previous as (
    select
        *,
        lag(date) over stock as previous_date,
        (price + dividend) * (split_factor / lag(split_factor) over stock) / nullif(lag(price) over stock, 0) - 1
            as price_return,
    from priced_days
    where priced_days.underlying in (select positions.underlying from positions)
    window stock as (partition by underlying order by date)
)

select
    underlying,
    date,
    previous_date,
    close,
    high,
    low,
    volume,
    shares,
    coalesce(total_return, price_return) as ret,
from beside_previous
