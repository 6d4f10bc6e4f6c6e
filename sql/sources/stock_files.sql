-- Grain: one row per row of the stock source. Reads that row, `later_splits`, and a delisted stock's last price.
with prices as (
    select
        coalesce(permno, underlying) as security,
        date,
        underlying,
        abs(close) as close,
    from raw_stocks
    where close != 0
),

delisting_rows as (
    select * from raw_stocks
    where coalesce(delisting_value, delisting_return) is not null
),

last_prices as (
    select
        delisted.date,
        prices.security,
        arg_max(prices.underlying, (prices.date, prices.underlying)) as last_name,
        arg_max(prices.close, (prices.date, prices.close)) as last_close,
    from delisting_rows as delisted
    inner join prices on coalesce(delisted.permno, delisted.underlying) = prices.security
    -- CRSP's old format may have the last price and the delisting return on one row.
    where prices.date < delisted.date or (prices.date = delisted.date and delisted.delisting_value is null)
    group by delisted.date, prices.security
),

-- CRSP leaves the ticker off a delisting's row. It is that of the last price, unless a successor has taken it.
delistings as (
    select
        delisted.* replace (
            if(successors.date is null, coalesce(last_name, delisted.underlying), delisted.underlying) as underlying,
            coalesce(delisting_value, last_close * (1 + delisting_return)) as delisting_value
        )
    from delisting_rows as delisted
    left join last_prices
        on coalesce(delisted.permno, delisted.underlying) = last_prices.security and delisted.date = last_prices.date
    left join prices as successors
        on
            last_prices.last_name = successors.underlying
            and last_prices.date = successors.date
            and last_prices.security != successors.security
),

all_rows as (
    select * from raw_stocks
    where coalesce(delisting_value, delisting_return) is null
    union all by name
    select * from delistings
),

traded as (
    select
        all_rows.*,
        if(is_split_adjusted, coalesce(later_shares, 1), 1) as factor,
    from all_rows
    asof left join later_splits on all_rows.underlying = later_splits.underlying and all_rows.date < later_splits.date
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
