-- Grain: one row per day and tenor that has two contracts around its target date. Reads no later price.
with contracts as (
    select
        vix_settlements.date,
        vix_settlements.expiry,
        vix_settlements.settle,
        exchange_days.date as last_day,
    from vix_settlements
    asof inner join exchange_days on vix_settlements.expiry > exchange_days.date
),

neighbours as (
    select
        date,
        expiry as left_expiry,
        last_day as left_day,
        settle as left_settle,
        lead(expiry) over by_expiry as right_expiry,
        lead(last_day) over by_expiry as right_day,
        lead(settle) over by_expiry as right_settle,
        row_number() over by_expiry = 1 as is_front,
    from contracts
    window by_expiry as (partition by date order by expiry)
),

targets as (
    select
        today.date,
        tenors.tenor,
        ahead.date as target,
    from exchange_days as today
    cross join range(1, 7) as tenors (tenor)
    inner join exchange_days as ahead on today.position + 21 * tenors.tenor = ahead.position
),

-- Just after an expiry, the first target can lie a few days before the front contract's last day. In 2006 some
-- contracts were a quarter apart. Anything farther means that one is missing.
bracketed as (
    select
        neighbours.*,
        targets.tenor,
        right_day - left_day as days_apart,
        (right_day - target) / (right_day - left_day) as weight,
    from targets
    inner join neighbours using (date)
    where
        target <= right_day
        and (target > left_day or ($extrapolates and is_front and left_day - target <= 7))
        and right_day - left_day <= 100
),

priced as (
    select
        *,
        weight * left_settle + (1 - weight) * right_settle as price,
    from bracketed
)

select
    date,
    tenor,
    left_expiry,
    right_expiry,
    weight,
    price,
    -252 * (right_settle - left_settle) / (lag(price) over (partition by tenor order by date) * days_apart) as roll,
from priced
where price > 0
