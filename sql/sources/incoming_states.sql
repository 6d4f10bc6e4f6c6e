-- Grain: one row per source row that has a label or a number. Reads only that row.
select
    file,
    coalesce(series, 'state') as series,
    date,
    lower(state) as state,
    value,
from raw_states
where raw_states.state is not null or value is not null
