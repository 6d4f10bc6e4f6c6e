-- Grain: one row per stock and day on which it split although its source lists no splits. Reads nothing after the
-- month's end. A jump by a split's ratio is no return either for as long as no quotes show what it was.
select
    underlying,
    date,
    price_ratio,
    shown_on,
from price_jumps
where not knows_splits and coalesce(is_split, has_split_ratio)
