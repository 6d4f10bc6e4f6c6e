-- Grain: one row per row of `members`.
with totals as (
    select
        cell,
        quantile,
        exact_sum(weight) as total,
    from members
    group by cell, quantile
)

select
    formation_date,
    model,
    contract_id,
    quantile as decile,
    members.weight / nullif(totals.total, 0) as weight,
    forecast,
    ret,
from members
inner join totals using (cell, quantile)
