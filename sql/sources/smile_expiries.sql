-- Grain: one row per day, stock, side and expiry that the surface rests on. Reads that day only.
with listed as (
    select
        date,
        underlying,
        is_call,
        days,
        bool_or(is_informative) as has_informative,
        -- An expiry in its last week, or with no quote near the money, serves only if there is no better one.
        case
            when bool_or(is_central) and days >= 7 then 1
            when bool_or(is_informative) then 2
            else 3
        end as grade,
    from smile_quotes
    group by date, underlying, is_call, days
)

select
    date,
    underlying,
    is_call,
    days,
    has_informative,
from listed
qualify grade = min(grade) over (partition by date, underlying, is_call)
