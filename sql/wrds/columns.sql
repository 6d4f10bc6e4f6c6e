-- Grain: one row per column of the named tables.
select
    table_name,
    column_name,
    data_type
from information_schema.columns
where table_schema = $library and table_name = any($table_names)
