-- Grain: one row, for the `splits_are_declared` suite. `unlisted` are the jumps whose strikes look like a split's
-- although the stock's source lists splits, and has none on that day.
select
    count(*) filter (where not knows_splits) as splits,
    count(*) filter (where knows_splits) as unlisted,
    string_agg(format('{} on {}, by about {:.3g}', underlying, date, price_ratio), '; ' order by date, underlying)
        as place,
from price_jumps
where coalesce(is_split, has_split_ratio and not knows_splits)
