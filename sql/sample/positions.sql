-- Grain: one row per contract that passed every filter on a formation date. Reads nothing after that day.
select
    formation_date,
    underlying,
    contract_id,
    expiry,
    is_call,
    strike,
    spot,
    bid,
    ask,
    open_interest,
    iv,
    delta,
    gamma,
    vega,
    theta,
    -- Through decimals, so that equal quotes have equal mids and therefore equal ranks.
    ((exact(bid) + exact(ask)) * 0.5)::double as mid,
    (open_interest * (exact(bid) + exact(ask)) * 50)::double as dollar_open_interest,
from filter_verdicts
where dropped_by is null
