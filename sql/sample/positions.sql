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
    contract_size,
    is_european,
    -- Through decimals, so that equal quotes have equal mids and therefore equal ranks.
    exact_mid(bid, ask, price)::double as mid,
    (open_interest * contract_size * exact(2 * exact_mid(bid, ask, price)))::double / 2 as dollar_open_interest,
    -- Weights must be of one kind, so all are equal if any position's file has no open interest, or if none is open.
    case
        when bool_and(has_open_interest is not false) over same_day and max(dollar_open_interest) over same_day > 0
            then greatest(coalesce(dollar_open_interest, 0), 0)
        else 1
    end as weight,
    ticker,
from filter_verdicts
where dropped_by is null
window same_day as (partition by formation_date)
