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
where
    coalesce(cancel_flag, '0') = '0'
    and coalesce(raw_dividends.kind, '') not in ('split', 'projection')
    and (amount > 0 or raw_dividends.kind = 'spinoff')
