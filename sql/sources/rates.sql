-- Grain: one row per trading day with a rate. The hedge is financed overnight.
select
    date,
    rate,
from zero_rates
where days = 1
