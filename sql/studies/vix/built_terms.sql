-- Grain: one row per day and tenor of the curve, with that day's closes. Reads only that day.
with closes as (
    select
        date,
        max(close) filter (where symbol = 'VIX') as vix,
        max(close) filter (where symbol = 'SPY') as spy,
        max(close) filter (where symbol = 'TLT') as tlt,
    from incoming_closes
    group by date
)

select
    date,
    tenor,
    ln(vix) as ln_vix,
    ln(spy) as ln_spy,
    ln(tlt) as ln_tlt,
    ln(price) as ln_v,
    roll,
from vix_curve
inner join closes using (date)
