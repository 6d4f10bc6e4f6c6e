-- Grain: one row per row of `entries`, in the cells that can be sorted. Such a cell has a contract for every quantile,
-- and every signal of its highest quantile is above every signal of its lowest by more than rounding: else the ids
-- would choose both legs. Equal signals are ordered by contract id. Where the count does not divide, the lowest
-- quantiles take one more contract each.
with ranked as (
    select
        *,
        ntile(quantiles) over (partition by cell order by signal, contract_id) as quantile,
    from entries
),

sortable as (
    select cell
    from ranked
    group by cell
    having min(signal) filter (where quantile = quantiles) - max(signal) filter (where quantile = 1) > 1e-12
)

select ranked.*
from ranked
semi join sortable using (cell)
