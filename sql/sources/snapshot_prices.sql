-- Grain: that of `stock_files`. Quotes from before the close are hedged at the price of their own moment, which they
-- carry, and not at the later close. Reads only that day.
select
    stock_files.* replace (
        if(stock_files.close is null, null, coalesce(snapshots.close, stock_files.close)) as close
    )
from stock_files
left join snapshots using (date, underlying)
