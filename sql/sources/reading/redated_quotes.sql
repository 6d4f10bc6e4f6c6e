-- Grain: that of `saved_early`. Reads only that row. One dated on a day when the exchange was closed keeps its date,
-- and is dropped later: the next trading morning has the same quotes.
select
    saved_early.* replace (
        case
            when list_contains(getvariable('early_tickers'), upper(underlying)) is not false
                then coalesce(day_pairs.previous_day, saved_early.date)
            else saved_early.date
        end as date
    )
from saved_early
left join day_pairs on saved_early.date = day_pairs.day
