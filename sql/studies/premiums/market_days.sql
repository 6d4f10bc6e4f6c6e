-- Grain: one row per trading day with a rate. Reads nothing dated after that day.
with curve as (
    select
        date,
        max(rate) filter (where days = 1) as rate,
        max(rate) filter (where days = 91) as rate_3m,
        max(rate) filter (where days = 365) as rate_1y,
    from zero_rates
    where days in (1, 91, 365)
    group by date
),

levels as (
    select
        date,
        max(close) / 100 as vix,
    from stocks
    where is_vix(underlying) and close > 0
    group by date
)

select
    curve.*,
    if(curve.date - levels.date <= 10, levels.vix, null) as vix,
from curve
asof left join levels on curve.date >= levels.date
where curve.rate is not null
