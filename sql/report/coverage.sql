-- Grain: one row per remedy, for the characteristics that no position has on the newest formation date.
select
    needs,
    list(characteristic order by characteristic) as names,
from coverage
where formation_date = (select max(newest.formation_date) from coverage as newest)
group by needs
order by count(*) desc, needs asc
