-- Grain: one row: where the data lacked something that the sample needs.
with stocks as (
    select
        underlying,
        count(spot) > 0 as is_priced,
        bool_or(week_volume is null) as lacks_volume,
    from filter_verdicts
    where is_standard
    group by underlying
)

select
    coalesce(bool_or(lacks_volume), false) as lacks_volume,
    coalesce((select bool_or(weight != greatest(dollar_open_interest, 0)) from positions), false) as has_equal_weights,
    coalesce(list(underlying order by underlying) filter (where not is_priced), []) as unpriced,
from stocks
