-- Grain: one row per formation date and filter that dropped a contract, and one with a null name for those that stayed.
select
    formation_date,
    dropped_by,
    count(*) as contracts,
from filter_verdicts
group by formation_date, dropped_by
