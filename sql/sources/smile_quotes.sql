-- Grain: one row per usable quote. Reads that day only.
select
    date,
    underlying,
    is_call,
    expiry - date as days,
    strike,
    iv,
    ask - bid as spread,
    abs(delta) between 0.15 and 0.85 as is_central,
    -- Further out the price says little of the volatility, and no point of the surface lies there.
    abs(delta) between 0.02 and 0.9 as is_informative,
from quotes
where
    is_standard
    and bid > 0
    and ask > bid
    and strike > 0
    and expiry > date
    and iv between 0.01 and 10
    and delta is not null
