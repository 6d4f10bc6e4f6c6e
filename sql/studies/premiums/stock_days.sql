-- Grain: one row per stock and day with a price. Reads nothing dated after that day.
-- `era` rises whenever a split or a distribution changes the terms of the stock's contracts.
with moves as (
    select
        underlying,
        date,
        day_number,
        price,
        day_number - lag(day_number) over stock as days,
        split_factor / lag(split_factor) over stock as new_shares,
        changes_terms or price_ratio is not null as is_adjusted,
        -- Prices alone give no return across a spin-off, or a split that no source declares.
        price_ratio is null and not (changes_terms and dividend = 0) as has_return,
        if(has_return, ln((price + dividend) * new_shares / lag(price) over stock), null) as log_return,
    from priced_days
    inner join day_numbers using (date)
    left join undeclared_splits using (underlying, date)
    where price > 0 and split_factor > 0 and dividend >= 0
    window stock as (partition by underlying order by date)
),

-- A return across a gap counts for all its days. Sums of decimals are exact, and so the same in every build.
squares as (
    select
        *,
        if(days <= 21, log_return * log_return, null)::decimal(18, 14) as square,
        if(square is not null, days, null) as covered,
    from moves
)

select
    underlying,
    date,
    day_number,
    price as spot,
    count_if(is_adjusted or coalesce(new_shares != 1, false)) over (partition by underlying order by day_number) as era,
    count(square) over one_month as returns,
    sqrt(252 * sum(square) over one_month / sum(covered) over one_month) as rv_21,
    sqrt(252 * sum(square) over two_months / sum(covered) over two_months) as rv_42,
    sqrt(252 * sum(square) over three_months / sum(covered) over three_months) as rv_63,
from squares
window
    one_month as (partition by underlying order by day_number range 20 preceding),
    two_months as (partition by underlying order by day_number range 41 preceding),
    three_months as (partition by underlying order by day_number range 62 preceding)
