-- Grain: one row per row of `scored` and subsample that it belongs to.
with labels as (
    select *
    from subsamples
    unpivot (subsample for split in (side, bucket, size, earnings, news, stock_frictions, option_frictions, mispricing))
)

select
    scored.* exclude (cell),
    struct_insert(scored.cell, split := labels.split, subsample := labels.subsample) as cell,
    labels.split,
from scored
inner join labels using (formation_date, contract_id)
