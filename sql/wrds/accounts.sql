-- Grain: one row per firm and fiscal period, at all dates, since a firm's age counts its records.
-- Consolidated, domestic statements in the standard industrial format.
select $columns
from $relation
where indfmt = 'INDL' and datafmt = 'STD' and consol = 'C' and popsrc = 'D'
