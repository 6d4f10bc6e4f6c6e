-- Grain: one row per declared split on a day of the month, for the `splits_show_in_prices` suite. `left_over` is the
-- day's log return after the split, as a share of the split itself: near 0 if it is right, and 1 or more if not.
-- A cumulative factor is trusted, unless it returns at once to what it was.
with moves as (
    select
        underlying,
        date,
        event_factor / lag(event_factor) over stock as ratio,
        split_factor / lag(split_factor) over stock as factor_ratio,
        split_factor = lag(split_factor, 2) over stock and ratio = 1 as is_reversal,
        lag(price) over stock / price as price_ratio,
        ln(price * split_factor / lag(price * split_factor) over stock) as log_return,
    from priced_days
    where price > 0 and split_factor > 0
    window stock as (partition by underlying order by date)
),

splits as (
    select
        *,
        if(is_reversal, factor_ratio, ratio) as split,
    from moves
)

select
    if(is_reversal, null, abs(log_return / ln(split))) as left_over,
    if(is_reversal, abs(log_return / ln(split)), null) as left_by_reversal,
    format(
        '{} on {}: a split of {:.4g}, and the previous close was {:.3g} times that of the day',
        underlying, date, split, price_ratio
    ) as place,
from splits
semi join trading_days using (date)
where abs(ln(split)) > ln(1.2)
order by date, underlying
