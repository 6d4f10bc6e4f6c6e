-- Grain: one row per split in `events` on a day of the month, for the `declared_splits` suite. `left_over` is the
-- day's log return after the split, as a share of the split itself: near 0 if it is right, and 1 or more if not.
with moves as (
    select
        underlying,
        date,
        event_factor / lag(event_factor) over stock as ratio,
        lag(price) over stock / price as price_ratio,
        ln(price * split_factor / lag(price * split_factor) over stock) as log_return,
    from priced_days
    where price > 0
    window stock as (partition by underlying order by date)
)

select
    abs(log_return / ln(ratio)) as left_over,
    format(
        '{} on {}: a split of {:.4g}, and the previous close was {:.3g} times that of the day',
        underlying, date, ratio, price_ratio
    ) as place,
from moves
semi join trading_days using (date)
where abs(ln(ratio)) > ln(1.2)
order by date, underlying
