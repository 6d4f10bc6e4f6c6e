-- Grain: one row per stock that has a split factor, but not beside each of its closes.
select underlying
from stocks
group by underlying
having count(split_factor) > 0 and bool_or(close is not null and split_factor is null)
