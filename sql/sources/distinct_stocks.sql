-- Grain: one row per stock and trading day, unless source rows conflict; the `keys` suite refuses those.
select
    date,
    underlying,
    close,
    high,
    low,
    volume,
    total_return,
    split_factor,
    shares,
    delisting_value,
    sic,
    bool_or(lists_splits) as lists_splits,
from incoming_stocks
where incoming_stocks.date in (select trading_days.date from trading_days)
group by all
