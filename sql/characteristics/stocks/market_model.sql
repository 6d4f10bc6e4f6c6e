-- Grain: one row per formation date and security with a position and 52 weekly returns or more. Reads the weeks
-- whose Friday lies between the first days of month m-35 and month m, and the market's four weeks before them.
with spans as (
    select
        formation_date,
        min(first_day) as first_friday,
        max(first_day) as last_friday,
    from windows
    where months_back <= 35
    group by formation_date
),

market as (
    select
        market_returns.date + 7 * lags.weeks::integer as friday,
        max(weekly_mean) filter (where lags.weeks = 0) as m0,
        max(weekly_mean) filter (where lags.weeks = 1) as m1,
        max(weekly_mean) filter (where lags.weeks = 2) as m2,
        max(weekly_mean) filter (where lags.weeks = 3) as m3,
        max(weekly_mean) filter (where lags.weeks = 4) as m4,
    from market_returns
    cross join range(5) as lags (weeks)
    group by friday
),

weeks as not materialized (
    select
        spans.formation_date,
        weekly_returns.security,
        weekly_returns.ret as y,
        market.*,
    from market
    inner join spans on market.friday between spans.first_friday and spans.last_friday
    inner join weekly_returns using (friday)
    where market.m0 is not null
),

without_lags as (
    select
        formation_date,
        security,
        count(*) as n,
        [[comoment(m0, m0), comoment(m0, y)], [comoment(y, y)]] as moments,
    from weeks
    group by formation_date, security
    having count(*) >= 52
),

with_lags as (
    select
        formation_date,
        security,
        count(*) as n,
        [
            [comoment(m0, m0), comoment(m0, m1), comoment(m0, m2), comoment(m0, m3), comoment(m0, m4), comoment(m0, y)],
            [comoment(m1, m1), comoment(m1, m2), comoment(m1, m3), comoment(m1, m4), comoment(m1, y)],
            [comoment(m2, m2), comoment(m2, m3), comoment(m2, m4), comoment(m2, y)],
            [comoment(m3, m3), comoment(m3, m4), comoment(m3, y)],
            [comoment(m4, m4), comoment(m4, y)],
            [comoment(y, y)]
        ] as moments,
    from weeks
    where m1 + m2 + m3 + m4 is not null
    group by formation_date, security
    having count(*) >= 52
)

select
    formation_date,
    security,
    first_slope(without_lags.moments) as beta,
    beta * beta as betasq,
    sqrt(residual_squares(with_lags.moments) / (with_lags.n - 1)) as idiovol,
    1 - quotient(
        adjusted_r2(without_lags.moments, without_lags.n), adjusted_r2(with_lags.moments, with_lags.n)
    ) as pricedelay,
from without_lags
left join with_lags using (formation_date, security)
