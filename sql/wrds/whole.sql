-- Grain: that of the table, at all dates.
select $columns
from $relation
