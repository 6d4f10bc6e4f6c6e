-- Grain: one row per formation date and stock with an at-the-money pair and a later one at its strike.
-- Reads only that date.
with pairs as (
    select
        formation_date,
        underlying,
        days,
        strike,
        strike_ratio(strike, spot) as ratio,
        (call_iv + put_iv) / 2 as iv,
    from month_end_pairs
    where months_back = 0 and days > 0 and call_iv + put_iv is not null
),

-- Ties go to the shorter expiry, then to the lower strike.
near as (
    select *
    from pairs
    where ratio between 0.95 and 1.05
    qualify row_number() over (
        partition by formation_date, underlying order by abs(days - 30), days, round(abs(ratio - 1), 9), strike, iv
    ) = 1
)

select
    formation_date,
    underlying,
    arg_max(far.iv - near.iv, (far.days, far.iv)) as ivslope,
from near
inner join pairs as far using (formation_date, underlying, strike)
where far.days > near.days
group by formation_date, underlying
