-- Grain: one row per formation date and stock with enough returns for EGARCH. Reads nothing after the formation date.
with spans as (
    select
        formation_date,
        min(first_day) as first_day,
        max(first_day) as month_start,
    from windows
    group by formation_date
)

select
    held_stocks.formation_date,
    held_stocks.underlying,
    list(stock_history.ret order by stock_history.date) as returns,
    count(*) filter (where stock_history.date >= spans.month_start) as month_days,
from held_stocks
inner join spans using (formation_date)
inner join stock_history using (security)
where stock_history.date between spans.first_day and spans.formation_date and stock_history.ret is not null
group by held_stocks.formation_date, held_stocks.underlying
having count(*) >= $min_returns
