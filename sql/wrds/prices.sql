-- Grain: one row per security and day of one month. Null securities stand for all.
select $columns
from $relation
where
    $dated_by between $first_day and $last_day
    and ($securities is null or $identifier = any($securities))
