-- Grain: one row per table or view with a matching name. Unlike information_schema, this includes the denied ones.
select pg_class.relname
from pg_catalog.pg_class
inner join pg_catalog.pg_namespace on pg_class.relnamespace = pg_namespace.oid
where pg_namespace.nspname = $library and pg_class.relname ~ $name_pattern
order by pg_class.relname
