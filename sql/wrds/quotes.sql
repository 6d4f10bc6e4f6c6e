-- Grain: one row per contract and day of one month. Of the index, only the puts that the bear portfolio can hold.
-- Null securities stand for all.
select $columns
from $relation
where
    date between $first_day and $last_day
    and ($securities is null or secid = any($securities))
    and (secid <> $sp500 or (cp_flag = 'P' and exdate - date <= 100))
