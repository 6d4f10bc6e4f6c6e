-- Grain: one row per stock and day whose option prices can be compared with those of the next trading day, which
-- lies in the month. That takes a close on both days, and no spin-off, special dividend, cut in the strikes or
-- split that the later day's strikes show. Reads those two days.
-- `stock_change` is per share of the earlier day.
select
    earlier.underlying,
    earlier.date,
    later.date as next_date,
    later.split_factor / earlier.split_factor as split,
    later.close * (later.split_factor / earlier.split_factor) - earlier.close as stock_change,
from priced_days as later
inner join days on later.date = days.date
inner join priced_days as earlier on later.underlying = earlier.underlying and days.previous_date = earlier.date
anti join undeclared_splits as splits
    on later.underlying = splits.underlying and later.date = splits.date and later.date = splits.shown_on
where later.close > 0 and earlier.close > 0 and not later.changes_terms and coalesce(later.strike_cut, 0) = 0
