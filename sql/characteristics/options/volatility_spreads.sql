-- Grain: one row per formation date and stock with a pair. Reads that date and the end of the month before.
with levels as (
    select
        formation_date,
        months_back,
        underlying,
        fixed_point_sum(weight * (call_iv - put_iv)) / nullif(sum(weight), 0) as level,
    from month_end_pairs
    where call_iv - put_iv is not null
    group by formation_date, months_back, underlying
)

select
    formation_date,
    underlying,
    max(level) filter (where months_back = 0) as vs_level,
    max(level) filter (where months_back = 0) - max(level) filter (where months_back = 1) as vs_change,
from levels
group by formation_date, underlying
