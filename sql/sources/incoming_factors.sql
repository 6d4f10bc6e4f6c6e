-- Grain: one row per source row dated on a trading day. Reads only that row.
select
    file,
    date,
    mktrf,
    smb,
    hml,
    umd,
    rmw,
    cma,
    rf,
from raw_factors
semi join trading_days using (date)
