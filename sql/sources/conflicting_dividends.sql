-- Grain: one row per distribution on which two files disagree, for the `keys` suite. Within one file, two
-- amounts on one ex-date are two payments.
with by_file as (
    select
        underlying,
        ex_date,
        kind,
        sequence,
        file,
        list(distinct amount order by amount) as amounts,
    from incoming_dividends
    group by underlying, ex_date, kind, sequence, file
)

select
    count(distinct amounts) as versions,
    format('{} going ex on {}, in {}', underlying, ex_date, name_files(list(file))) as place,
from by_file
group by underlying, ex_date, kind, sequence
having count(distinct amounts) > 1
order by ex_date, underlying
