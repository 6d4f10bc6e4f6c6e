-- Grain: one row per split that a source declares, as an event or by a cumulative factor. Reads only that day, and
-- the changes of name up to it.
select
    underlying,
    date,
    value as ratio,
from events
where event = 'split'
union all
select
    coalesce(renames.underlying, factor_splits.underlying) as underlying,
    factor_splits.date,
    factor_splits.ratio,
from factor_splits
asof left join events as renames on factor_splits.underlying = renames.new_name and factor_splits.date >= renames.date
