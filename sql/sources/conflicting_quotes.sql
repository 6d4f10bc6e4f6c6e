-- Grain: one row per contract and day that has different source rows, for the `keys` suite.
with conflicts as (
    select
        date,
        contract_id,
        count(*) as versions,
    from distinct_quotes
    group by date, contract_id
    having count(*) > 1
    order by date, contract_id
    limit 1000
)

select
    conflicts.versions,
    format('{} on {}, in {}', contract_id, date, name_files(list(incoming_quotes.file))) as place,
from conflicts
inner join incoming_quotes using (date, contract_id)
group by date, contract_id, conflicts.versions
order by date, contract_id
