-- Grain: one row per row of the stock source. Reads only that row, and `later_splits`.
with traded as (
    select
        raw_stocks.*,
        if(is_split_adjusted, coalesce(later_shares, 1), 1) as factor,
    from raw_stocks
    asof left join later_splits
        on raw_stocks.underlying = later_splits.underlying and raw_stocks.date < later_splits.date
)

select
    file,
    date,
    underlying,
    volume / factor as volume,
    shares,
    sic,
    -- A negative price is the midpoint of the closing quotes, on a day with no trade.
    if(delisting_value is null, restored(nullif(abs(close), 0), factor), null) as close,
    restored(nullif(abs(high), 0), factor) as high,
    restored(nullif(abs(low), 0), factor) as low,
    if(total_return >= -1, total_return, null) as total_return,
    if(split_factor > 0, split_factor, null) as split_factor,
    abs(delisting_value) as delisting_value,
    lists_splits,
from traded
