-- Grain: one row per stock and monthly summary of the current fiscal year's forecasts, up to the last day of the pull.
select $columns
from $relation
where fpi = '1' and measure = 'EPS' and statpers between $first_day and $last_day
