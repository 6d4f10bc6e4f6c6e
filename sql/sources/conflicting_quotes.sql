-- Grain: one row per contract and day that has different source rows, for the `keys` suite.
with versions as (
    select
        * exclude (file),
        list(file) as files,
    from repeated_quotes
    group by all
)

select
    count(*) as versions,
    format('{} on {}, in {}', contract_id, date, name_files(flatten(list(files)))) as place,
from versions
group by date, contract_id
having count(*) > 1
order by date, contract_id
limit 1000
