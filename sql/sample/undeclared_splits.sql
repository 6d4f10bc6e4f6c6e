-- Grain: one row per stock and day on which it split although no source says so. Reads nothing after that day.
-- A split moves the strikes with the price. A crash leaves the old ones listed, although new ones may join them.
with moves as (
    select
        underlying,
        date,
        lag(date) over stock as previous_date,
        ln(price / lag(price) over stock) as price_move,
        split_factor != lag(split_factor) over stock or changes_terms as is_declared,
    from priced_days
    where price > 0
    window stock as (partition by underlying order by date)
),

-- The smallest common split is five for four.
jumps as (
    select *
    from moves
    where abs(price_move) > ln(1.2) and not is_declared
),

listed as (
    select distinct
        underlying,
        date,
        expiry,
        strike,
    from quotes
    semi join jumps using (underlying)
    where strike > 0
),

levels as (
    select
        underlying,
        date,
        avg(ln(strike) order by strike) as level,
    from listed
    group by underlying, date
),

survival as (
    select
        jumps.underlying,
        jumps.date,
        count(today.strike) / count(*) as still_listed,
    from jumps
    inner join listed as previous on jumps.underlying = previous.underlying and jumps.previous_date = previous.date
    left join listed as today
        on
            jumps.underlying = today.underlying
            and jumps.date = today.date
            and previous.expiry = today.expiry
            and previous.strike = today.strike
    where previous.expiry >= jumps.date
    group by jumps.underlying, jumps.date
)

select
    jumps.underlying,
    jumps.date,
    exp(-jumps.price_move) as price_ratio,
from jumps
inner join survival using (underlying, date)
inner join levels as today on jumps.underlying = today.underlying and jumps.date = today.date
inner join levels as previous on jumps.underlying = previous.underlying and jumps.previous_date = previous.date
-- Halving an evenly spaced set of strikes leaves up to half of them listed by coincidence.
where survival.still_listed < 0.75 and (today.level - previous.level) / jumps.price_move > 0.5
order by jumps.date, jumps.underlying
