-- Grain: one row per payment in `adjusted`, per share of its day. It reads a file's later splits, but only to take
-- back what the vendor took from them.
with splits as (
    select distinct
        file,
        underlying,
        ex_date,
        split,
    from adjusted
    where split is not null
)

select
    adjusted.* replace (
        round(adjusted.amount * coalesce((
            select product(splits.split order by splits.ex_date) from splits
            where
                splits.file = adjusted.file
                and splits.underlying = adjusted.underlying
                and splits.ex_date > adjusted.ex_date
        ), 1), 6) as amount
    )
from adjusted
where adjusted.amount != 0
