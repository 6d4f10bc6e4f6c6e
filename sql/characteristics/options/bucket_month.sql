-- Grain: one row per formation date, bucket of a held stock, and day of the month that ends then, beside the
-- bucket's values on the two trading days before if they lie in that month. Reads nothing after formation.
with in_month as (
    select
        lags.formation_date,
        bucket_days.*,
        lags.days_back,
        bucket_days.ret - rates.rate * lags.days_passed / 365 as excess,
    from bucket_days
    inner join lags using (date)
    inner join windows using (formation_date)
    left join rates using (date)
    semi join held_stocks using (formation_date, underlying)
    where lags.date >= windows.first_day
)

select
    today.*,
    if(today.dollar_volume > 0, abs(today.ret) / today.dollar_volume, null) as impact,
    previous.ret as previous_ret,
    -- A return that is zero but for rounding has no sign.
    sign(round(previous.excess, 10)) * previous.dollar_volume as previous_flow,
    ln(today.mid / previous.mid) as mid_change,
    ln(previous.mid / earlier.mid) as previous_mid_change,
from in_month as today
left join in_month as previous
    on
        today.formation_date = previous.formation_date
        and today.underlying = previous.underlying
        and today.bucket = previous.bucket
        and today.days_back + 1 = previous.days_back
left join in_month as earlier
    on
        today.formation_date = earlier.formation_date
        and today.underlying = earlier.underlying
        and today.bucket = earlier.bucket
        and today.days_back + 2 = earlier.days_back
