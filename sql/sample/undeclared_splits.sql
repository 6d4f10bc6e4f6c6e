-- Grain: one row per stock and day on which it split although no source says so. Reads nothing after that day.
-- A split moves the strikes with the price. A crash leaves the old ones listed, although new ones may join them.
with moves as (
    select
        underlying,
        date,
        price,
        knows_splits,
        lag(date) over stock as previous_date,
        ln(price / lag(price) over stock) as price_move,
        split_factor != lag(split_factor) over stock or changes_terms or delisting_value is not null as is_declared,
    from priced_days
    where price > 0
    window stock as (partition by underlying order by date)
),

-- The smallest common split is five for four, and the stock may rise on the day.
jumps as (
    select *
    from moves
    anti join events on moves.underlying = events.underlying and moves.date = events.date and events.event = 'split'
    where abs(price_move) > ln(1.12) and not is_declared
),

chains as (
    select
        underlying,
        date,
        expiry,
        strike,
        is_call,
        ask,
    from quotes
    semi join jumps using (underlying)
    where strike > 0
),

listed as (
    select distinct * exclude (is_call, ask)
    from chains
),

chain_days as (
    select distinct
        underlying,
        date,
    from listed
),

-- The day before may lack quotes.
compared as (
    select
        jumps.*,
        chain_days.date as quoted_before,
    from jumps
    asof join chain_days on jumps.underlying = chain_days.underlying and jumps.previous_date >= chain_days.date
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
        compared.underlying,
        compared.date,
        count(today.strike) / count(*) as still_listed,
    from compared
    inner join listed as previous
        on compared.underlying = previous.underlying and compared.quoted_before = previous.date
    left join listed as today
        on
            compared.underlying = today.underlying
            and compared.date = today.date
            and previous.expiry = today.expiry
            and previous.strike = today.strike
    where previous.expiry >= compared.date
    group by compared.underlying, compared.date
),

-- A file of the strikes near the money loses the old ones in a crash too. But the new ones are multiples of the old
-- spacing, unlike those after a split by a fraction. Gaps are in thousandths of a dollar.
gaps as (
    select
        underlying,
        date,
        round(1000 * (strike - lag(strike) over (partition by underlying, date, expiry order by strike))) as gap,
    from listed
),

finest as (
    select
        underlying,
        date,
        min(gap) as spacing,
    from gaps
    group by underlying, date
),

grids as (
    select
        compared.underlying,
        compared.date,
        bool_and(round(1000 * listed.strike) % finest.spacing = 0) as is_old_grid,
    from compared
    inner join listed on compared.underlying = listed.underlying and compared.date = listed.date
    inner join finest on compared.underlying = finest.underlying and compared.quoted_before = finest.date
    group by compared.underlying, compared.date
    having count(distinct listed.strike) >= 4
),

-- On the day of a split, a vendor may still list the old chain at its old prices.
reactions as (
    select
        underlying,
        date,
        avg((chains.ask < 0.5 * intrinsic_value(is_call, jumps.price, strike))::int) as unmoved,
    from jumps
    inner join chains using (underlying, date)
    where is_call = (jumps.price_move > 0) and intrinsic_value(is_call, jumps.price, strike) > 0.1 * jumps.price
    group by underlying, date
)

select
    compared.underlying,
    compared.date,
    exp(-compared.price_move) as price_ratio,
from compared
inner join survival using (underlying, date)
left join reactions using (underlying, date)
left join grids using (underlying, date)
left join levels as today using (underlying, date)
inner join levels as previous on compared.underlying = previous.underlying and compared.quoted_before = previous.date
where
    -- Halving an evenly spaced set of strikes leaves up to half of them listed by coincidence.
    (
        survival.still_listed < if(abs(compared.price_move) > ln(1.2), 0.75, 0.3)
        and (today.level - previous.level) / compared.price_move > 0.5
        and not coalesce(grids.is_old_grid and abs(compared.price_move) < ln(1.65), false)
    )
    -- Where the day's quotes cannot tell, and no source knows of splits, a jump by a split's ratio is taken for one.
    or (
        (today.level is null or reactions.unmoved > 0.5)
        and not compared.knows_splits
        and is_split_ratio(exp(abs(compared.price_move)))
    )
order by compared.date, compared.underlying
