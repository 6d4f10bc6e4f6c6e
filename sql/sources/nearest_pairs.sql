-- Grain: up to three rows of `parity_pairs` per stock and day: those of the first expiry that are nearest the money by
-- their own prices, whatever the close says. Reads only that day. At prices that can be traded, put-call parity gives
-- S - D - K <= C - P <= S - K exp(-rT).
with expiries as (
    select
        date,
        underlying,
        expiry,
    from parity_pairs
    group by date, underlying, expiry
    qualify sum(count(*)) over (partition by date, underlying order by expiry) - count(*) < 3
)

select
    *,
    (expiry - date) / 365 as years,
    (sold + bought) / 2 + strike as price,
from parity_pairs
semi join expiries using (date, underlying, expiry)
qualify row_number() over (partition by date, underlying order by expiry, abs(sold + bought), strike) <= 3
