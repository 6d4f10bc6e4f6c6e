-- Grain: one row per stock, day of one month, maturity and delta. Null securities stand for all.
-- At the money at every maturity, and out of the money at the maturities of the risk-neutral moments.
select $columns
from $relation
where
    date between $first_day and $last_day
    and ($securities is null or secid = any($securities))
    and (abs(delta) = 50 or (abs(delta) < 50 and days in (30, 91, 182, 273, 365)))
