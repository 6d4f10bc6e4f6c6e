-- Grain: one row per event on a source row, under the stock's first name. Reads only that row.
select * exclude (has_latest_name)
from named_events
