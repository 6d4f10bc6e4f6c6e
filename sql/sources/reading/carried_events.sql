-- Grain: one row per row of a stock file that has a split. Reads only that row.
-- A cumulative factor on the row has the split already.
select
    file,
    date,
    underlying,
    split,
    has_latest_name,
from raw_stocks
where split > 0 and split != 1 and split_factor is null and coalesce(dividend_kind, 'split') in ('split', 'regular')
