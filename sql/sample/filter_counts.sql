-- Grain: one row per filter that dropped a contract, and one with a null name for the contracts that stayed.
select
    dropped_by,
    count(*) as contracts,
from filter_verdicts
group by dropped_by
