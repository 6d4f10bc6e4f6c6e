-- Grain: one row per stock and day in the quotes. Reads only that day. A chain that was fetched over some
-- minutes may carry several prices; the median stands for them, and of two middle ones the lower.
select
    date,
    underlying,
    min(file) as file,
    quantile_disc(spot, 0.5) as close,
    null as high,
    null as low,
    null as volume,
    null as total_return,
    null as split_factor,
    null as shares,
    null as sic,
    null as delisting_value,
    count(open_shares_change) > 0 as lists_splits,
from raw_quotes
where spot > 0
group by date, underlying
