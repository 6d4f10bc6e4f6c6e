-- Grain: one row per trading day.
select
    date,
    $rate as rate,
from trading_days
