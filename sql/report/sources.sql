-- Grain: one row per source and layout.
select
    source,
    layout,
    min(month) as first_month,
    max(month) as last_month,
    count(distinct file) as files,
    sum(row_count) as row_count,
    sum(closed_day_rows) as closed_day_rows,
from scan
group by source, layout
order by source, layout
