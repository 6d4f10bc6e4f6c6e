-- Grain: one row per source row that was paid. Reads only that row. Splits come from the stocks' split factor.
select
    file,
    underlying,
    ex_date,
    known_date,
    sequence,
    amount,
    coalesce(kind, 'regular') as kind,
from raw_dividends
where is_paid(cancel_flag, raw_dividends.kind, amount)
