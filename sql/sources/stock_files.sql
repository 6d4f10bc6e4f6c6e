-- Grain: one row per row of the stock source. Reads only that row.
select
    file,
    date,
    underlying,
    volume,
    shares,
    sic,
    -- A negative price is the midpoint of the closing quotes, on a day with no trade.
    if(delisting_value is null, nullif(abs(close), 0), null) as close,
    nullif(abs(high), 0) as high,
    nullif(abs(low), 0) as low,
    if(total_return >= -1, total_return, null) as total_return,
    if(split_factor > 0, split_factor, null) as split_factor,
    abs(delisting_value) as delisting_value,
from raw_stocks
