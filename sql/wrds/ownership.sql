-- Grain: one row per stock and quarter, up to the last day of the pull.
-- A manager who does not report has old holdings repeated under a later fdate. Those are left out.
with totals as (
    select
        cusip,
        rdate,
        fdate,
        sum(shares) as shares
    from $relation
    where fdate = rdate and fdate between $first_day and $last_day and shares >= 0 and shares::float8 <> 'NaN'
    group by cusip, rdate, fdate
)

select $columns
from totals
