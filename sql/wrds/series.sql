-- Grain: that of the table, up to the last day of the pull.
select $columns
from $relation
where date between $first_day and $last_day
