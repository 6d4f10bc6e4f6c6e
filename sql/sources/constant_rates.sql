-- Grain: one row per trading day and maturity.
select
    trading_days.date,
    maturities.days,
    $rate as rate,
from trading_days
cross join generate_series(0, $longest) as maturities (days)
