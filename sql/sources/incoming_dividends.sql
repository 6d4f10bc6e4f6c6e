-- Grain: one row per source row that was paid. Reads only that row, and `later_splits`.
-- Splits come from the stocks' split factor.
select
    file,
    raw_dividends.underlying,
    ex_date,
    known_date,
    sequence,
    if(is_split_adjusted and later_shares is not null, round(amount * later_shares, 6), amount) as amount,
    coalesce(kind, 'regular') as kind,
from raw_dividends
asof left join later_splits on raw_dividends.underlying = later_splits.underlying and ex_date < later_splits.date
where is_paid(cancel_flag, raw_dividends.kind, raw_dividends.amount)
