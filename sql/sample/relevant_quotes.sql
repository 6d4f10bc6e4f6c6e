-- Grain: one row per quote of a held contract, or of a stock that split while it was held. Reads only that row.
-- Reading the quotes is the largest cost of the returns, so it is done once for both ways of finding a contract.
with split as (
    select underlying
    from holding_prices
    where shares != 1
)

select
    date,
    underlying,
    contract_id,
    expiry,
    is_call,
    strike,
    bid,
    ask,
    iv,
    delta,
    is_standard,
from quotes
where
    contract_id in (select held_positions.contract_id from held_positions)
    or underlying in (select split.underlying from split)
