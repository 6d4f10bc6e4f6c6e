-- Grain: one row per day, stock and expiry whose rows give the value traded and no contract size. Reads only that day.
-- That value is contracts times size times the strike plus the day's mean price, so it gives the size to about a
-- percent. Open interest in shares is a multiple of the size, which makes it exact.
with chains as (
    select
        date,
        underlying,
        expiry,
        median(nullif(notional_volume, 0) / nullif(volume * (strike + price), 0)) as rough_size,
        list(open_shares) filter (where open_shares > 0) as amounts,
    from raw_quotes
    where notional_volume is not null
    group by date, underlying, expiry
),

divided as (
    select
        *,
        list_reduce(amounts, lambda a, b: gcd(a, b)) as common_shares,  -- noqa: PRS
        common_shares / greatest(round(common_shares / rough_size), 1) as exact_size,
        round(if(abs(exact_size / rough_size - 1) < 0.05, exact_size, rough_size)) as own_size,
    from chains
)

-- An expiry without trades has the size of the stock's last one with some.
select
    date,
    underlying,
    expiry,
    coalesce(own_size, arg_max(own_size, expiry) over (partition by date, underlying)) as traded_size,
from divided
