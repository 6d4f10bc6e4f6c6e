-- Grain: one row per stock that `recent_quotes` has on `last_day`. They are chosen in an arbitrary but fixed order,
-- until there are at least `top` of them and they have `most_rows` quotes.
with stocks as (
    select
        underlying,
        count(*) as quotes,
    from recent_quotes
    group by underlying
    having bool_or(date = $last_day)
)

select
    underlying,
    row_number() over shuffled <= $top or sum(quotes) over shuffled <= $most_rows as is_chosen,
from stocks
window shuffled as (order by hash(underlying), underlying)
