-- Grain: one row per trading day and maturity. Reads the latest curve dated on or before that day.
-- Linear between the curve's points, and flat beyond its ends.
with curve_dates as (
    select
        trading_days.date,
        max(incoming_rates.date) as curve_date,
    from trading_days
    inner join incoming_rates
        on trading_days.date between incoming_rates.date and incoming_rates.last_date + $carry::int
    group by trading_days.date
),

wanted as (
    select
        curve_dates.*,
        maturities.days::double as days,
    from curve_dates
    cross join generate_series(0, $longest) as maturities (days)
)

select
    wanted.date,
    wanted.days,
    case
        when shorter.rate is null or longer.rate is null then coalesce(shorter.rate, longer.rate)
        else shorter.rate + (longer.rate - shorter.rate) * (wanted.days - shorter.days) / (longer.days - shorter.days)
    end as rate,
from wanted
asof left join incoming_rates as shorter on wanted.curve_date = shorter.date and wanted.days >= shorter.days
asof left join incoming_rates as longer on wanted.curve_date = longer.date and wanted.days < longer.days
