-- Grain: one row per source row that has a label or a number, and per close of the VIX. Reads only that row.
select
    file,
    coalesce(series, 'state') as series,
    date,
    lower(state) as state,
    value,
from raw_states
where raw_states.state is not null or value is not null
union all
select
    '[sources.vix]' as file,
    'VIX' as series,
    date,
    null as state,
    close as value,
from vix
where not exists (
    select 1 from raw_states
    where raw_states.series = 'VIX'
)
