-- Grain: one row per stock, ex-date, kind and day on which it became known. A repeated row counts once,
-- in the month in which it was first known.
with payments as (
    select
        underlying,
        ex_date,
        kind,
        amount,
        min(known_date) as known_date,
    from incoming_dividends
    group by underlying, ex_date, kind, sequence, amount
)

select
    underlying,
    ex_date,
    kind,
    known_date,
    sum(amount order by amount) as amount,
from payments
where known_date >= $first_day
group by underlying, ex_date, kind, known_date
