-- Grain: one row, the table's oldest and newest date. Both are null if it is empty.
select
    min($dated_by) as oldest,
    max($dated_by) as newest
from $relation
