-- Grain: one row per trading day and tenor, to the day after the last one with features. Reads nothing later.
with featured as (
    select distinct date from complete_terms
),

days as (
    select
        date,
        featured.date is not null as has_features,
        lag(featured.date) over (order by date) is not null as had_features,
    from calendar
    left join featured using (date)
    qualify coalesce(lag(date) over (order by date), date) <= max(featured.date) over ()
),

grid as (
    select
        days.*,
        tenors.tenor,
    from days
    cross join range(1, 7) as tenors (tenor)
)

select
    date,
    tenor,
    complete_terms.* exclude (date, tenor),
    -- The authors lose the indices on the days for which they have no features.
    case when not $is_replication or (has_features and had_features) then returns.ret end as ret,
from grid
left join complete_terms using (date, tenor)
left join returns using (date, tenor)
