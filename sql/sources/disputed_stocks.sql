-- Grain: one row per row of `parity_gaps` of a stock that has a day apart. Reads nothing dated after that day.
-- `prices` has the options' price of the stock by expiry. `shares` is one share after the declared splits so far.
with days as (
    select
        *,
        lag(date) over (partition by underlying order by date) as previous_date,
    from parity_gaps
    qualify bool_or(is_apart) over (partition by underlying)
),

pairs as materialized (
    select * from parity_pairs
    semi join days using (underlying, date)
),

by_expiry as (
    select
        underlying,
        date,
        expiry,
        list_median(min_by((sold + bought) / 2 + strike, (abs(sold + bought), strike), 3)) as price,
    from pairs
    group by underlying, date, expiry
    having price > 0
),

implied as (
    select
        underlying,
        date,
        map(list(expiry order by expiry), list(price order by expiry)) as prices,
    from by_expiry
    group by underlying, date
),

repeats as (
    select
        days.underlying,
        days.date,
        avg((earlier.date is not null)::int) > 0.8 as is_repeated,
    from days
    inner join pairs as today using (underlying, date)
    left join pairs as earlier
        on
            days.underlying = earlier.underlying
            and days.previous_date = earlier.date
            and today.expiry = earlier.expiry
            and today.strike = earlier.strike
            and today.sold = earlier.sold
            and today.bought = earlier.bought
    group by days.underlying, days.date
)

select
    underlying,
    date,
    close,
    gap,
    is_apart,
    prices,
    is_repeated,
    (
        select coalesce(product(splits.ratio order by splits.date), 1) from splits
        where splits.underlying = days.underlying and splits.date <= days.date
    ) as shares,
from days
inner join implied using (underlying, date)
inner join repeats using (underlying, date)
order by underlying, date
