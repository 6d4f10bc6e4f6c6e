-- Grain: one row per row of `entries`, in the cells that have a contract for every quantile. Equal signals are ordered
-- by contract id. Where the count does not divide, the lowest quantiles take one more contract each.
select
    *,
    ntile(quantiles) over (partition by cell order by signal, contract_id) as quantile,
from entries
qualify count(*) over (partition by cell) >= quantiles
