-- Grain: one row per stock and day on which it split although no source says so. Reads nothing after that day.
-- A crash moves the price and leaves the listed strikes where they were. A split moves both.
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

strike_levels as (
    select
        underlying,
        date,
        avg(ln(strike) order by strike) as level,
    from quotes
    semi join jumps using (underlying)
    where strike > 0
    group by underlying, date
)

select
    jumps.underlying,
    jumps.date,
    exp(-jumps.price_move) as price_ratio,
from jumps
inner join strike_levels as today on jumps.underlying = today.underlying and jumps.date = today.date
inner join strike_levels as previous on jumps.underlying = previous.underlying and jumps.previous_date = previous.date
where (today.level - previous.level) / jumps.price_move > 0.5
order by jumps.date, jumps.underlying
