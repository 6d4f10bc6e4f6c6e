-- Grain: one row: where the data lacked something that the sample needs.
select
    coalesce(bool_or(week_volume is null), false) as lacks_volume,
    coalesce((select bool_or(weight != greatest(dollar_open_interest, 0)) from positions), false) as has_equal_weights,
from filter_verdicts
where is_standard
