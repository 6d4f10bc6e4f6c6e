-- Grain: one row per row of the stock source. It reads later splits, but only to take back what a vendor took from
-- them, for a file that does not list its own.
with splits as (
    select
        underlying,
        date,
        list_product(list(value) over (partition by underlying order by date desc)) as later_shares,
    from events
    where event = 'split'
),

traded as (
    select
        raw_stocks.*,
        if(is_split_adjusted, coalesce(splits.later_shares, 1), 1) as factor,
    from raw_stocks
    asof left join splits on raw_stocks.underlying = splits.underlying and raw_stocks.date < splits.date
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
