-- Grain: one row per position. Reads only that row. Cboe's minimum for a customer's option, plus half the value of the
-- hedge, with no offset between the two. Amounts are per share, and a sale's is what it takes beyond its proceeds.
select
    formation_date,
    contract_id,
    mid * if(expiry > formation_date + interval 9 month, 0.75, 1) + 0.5 * abs(delta) * spot as long_margin,
    greatest(0.2 * spot - intrinsic_value(not is_call, spot, strike), 0.1 * if(is_call, spot, strike))
    + 0.5 * abs(delta) * spot as short_margin,
from positions
