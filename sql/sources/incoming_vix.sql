-- Grain: one row per source row with a close. Reads only that row.
select
    file,
    date,
    close,
from raw_vix
where close > 0
