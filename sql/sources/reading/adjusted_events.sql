-- Grain: one row per split, cut in the strikes and change of name that the quotes show. Reads only that day's row.
select *
from adjustments
where coalesce(split, strike_cut) is not null
union all by name
select *
from new_names
