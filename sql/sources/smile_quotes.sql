-- Grain: one row per usable quote. Reads that day only.
select
    date,
    underlying,
    is_call,
    expiry - date as days,
    strike,
    iv,
    -- A trade is off the mid by half the spread, which is taken to be a twentieth of its price.
    coalesce(ask - bid, price / 20) as spread,
    abs(delta) between 0.15 and 0.85 as is_central,
    -- Further out the price says little of the volatility, and no point of the surface lies there.
    abs(delta) between 0.02 and 0.9 as is_informative,
from quotes
where
    is_standard
    and is_priced(bid, ask, price)
    and strike > 0
    and expiry > date
    and iv between 0.01 and 10
    and delta is not null
