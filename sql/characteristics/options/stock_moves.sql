-- Grain: one row per stock and day of the month on which its options' prices can be compared with those of the
-- trading day before. That takes a close on both days, and no spin-off, special dividend or undeclared split.
-- Reads those two days.
select
    today.underlying,
    today.date,
    days.previous_date,
    today.split_factor / previous.split_factor as split,
    today.close - previous.close / (today.split_factor / previous.split_factor) as stock_change,
from priced_days as today
inner join days on today.date = days.date
inner join priced_days as previous on today.underlying = previous.underlying and days.previous_date = previous.date
anti join undeclared_splits on today.underlying = undeclared_splits.underlying and today.date = undeclared_splits.date
where today.close > 0 and previous.close > 0 and not today.changes_terms
