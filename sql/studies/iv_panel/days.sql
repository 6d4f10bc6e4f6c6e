-- Grain: one row per row of `option_days` that has the shortest realized volatility. Reads nothing after that day.
with volatilities as (
    select
        date,
        underlying,
        min(volatility) filter (where name = 'realized_vol_short') as realized_vol_short,
        min(volatility) filter (where name = 'realized_vol_mid1') as realized_vol_mid1,
        min(volatility) filter (where name = 'realized_vol_mid2') as realized_vol_mid2,
        min(volatility) filter (where name = 'realized_vol_mid3') as realized_vol_mid3,
        min(volatility) filter (where name = 'realized_vol_long1') as realized_vol_long1,
        min(volatility) filter (where name = 'realized_vol_long2') as realized_vol_long2,
        min(volatility) filter (where name = 'realized_vol_long3') as realized_vol_long3,
        min(volatility) filter (where name = 'realized_vol_long4') as realized_vol_long4,
    from realized
    group by date, underlying
),

-- From [sources.vix] or the stock source. A close serves for a week.
closes as (
    select
        date as close_date,
        min(close) as close,
    from stocks
    where is_vix(underlying) and close > 0
    group by date
)

select
    date as obs_date,
    underlying as asset_id,
    option_days.* exclude (date, underlying, security),
    volatilities.* exclude (date, underlying),
    case when date - close_date <= 7 then close end as market_vol_index,
from option_days
inner join volatilities using (date, underlying)
asof left join closes on date >= close_date
where realized_vol_short is not null
