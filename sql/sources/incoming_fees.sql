-- Grain: one row per source row that has a fee. Reads only that row.
select
    file,
    date,
    underlying,
    fee,
from raw_borrow_fees
where fee is not null
