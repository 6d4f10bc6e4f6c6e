-- Grain: one row, the last day on which any OptionMetrics security is linked to CRSP. An open link runs to today.
select max(coalesce(edate, current_date)) as newest
from $relation
where permno is not null
