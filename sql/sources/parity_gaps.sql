-- Grain: one row per stock and day in `listed_closes` on which pairs of options show its price. Reads only that day.
-- The bounds allow for a rate of up to 8%.
with implied as (
    select
        date,
        underlying,
        min(sold + strike * exp(-0.08 * years)) as lowest,
        max(bought + strike) as highest,
    from nearest_pairs
    group by date, underlying
    having count(*) >= 2 and min(price) > 0
),

closes as (
    select
        date,
        underlying,
        max(close) as close,
    from listed_closes
    where close > 0
    group by date, underlying
)

-- The gap counts from the bounds.
select
    *,
    ln(close / least(greatest(close, lowest), highest)) as gap,
    abs(gap) > $largest_gap as is_apart,
from closes
inner join implied using (date, underlying)
