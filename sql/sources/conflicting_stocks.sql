-- Grain: one row per stock and day that has different source rows, for the `keys` suite.
with conflicts as (
    select
        date,
        underlying,
        count(*) as versions,
    from candidate
    group by date, underlying
    having count(*) > 1
    order by date, underlying
    limit 1000
)

select
    conflicts.versions,
    format('{} on {}, in {}', underlying, date, name_files(list(incoming_stocks.file))) as place,
from conflicts
inner join incoming_stocks using (date, underlying)
group by date, underlying, conflicts.versions
order by date, underlying
