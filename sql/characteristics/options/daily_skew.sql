-- Grain: one row per stock and day with a put or a call to measure the skew by. Reads only that day.
with candidates as (
    select
        *,
        strike_ratio(strike, spot) as ratio,
    from chain_quotes
    inner join chains using (chain)
    where days between 10 and 60 and iv is not null
),

-- Ties go to the shorter expiry, then to the lower strike.
nearest as (
    select
        date,
        underlying,
        is_call,
        arg_min(iv, (round(abs(ratio - if(is_call, 1, 0.95)), 9), days, strike, iv)) as iv,
    from candidates
    where if(is_call, ratio between 0.95 and 1.05, ratio between 0.8 and 0.95)
    group by date, underlying, is_call
)

select
    date,
    underlying,
    max(iv) filter (where not is_call) - max(iv) filter (where is_call) as skew,
from nearest
group by date, underlying
