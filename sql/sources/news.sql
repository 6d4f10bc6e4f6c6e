-- Grain: one row per stock and calendar day with any news. Reads only that day.
select distinct
    date,
    underlying,
from raw_news
