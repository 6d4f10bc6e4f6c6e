-- Grain: one row per sampled contract and day on which its quote is usable. Reads nothing dated after that day.
with beside_previous as (
    select
        *,
        lag(date) over contract as previous_date,
        lag(bid) over contract as previous_bid,
        lag(ask) over contract as previous_ask,
        lag(spot) over contract as previous_spot,
    from quotes
    semi join starts using (contract_id)
    inner join stock_days using (underlying, date)
    where date between $first_day - 7 and $last_day
    window contract as (partition by contract_id order by date)
)

select * exclude (previous_date, previous_bid, previous_ask, previous_spot)
from beside_previous
where
    bid between 0 and ask
    and ask > 0
    and bid <= if(is_call, spot, strike)
    and date <= expiry
    and exact(ask) >= intrinsic_value(is_call, exact(spot), exact(strike))
    and not (
        is_frozen_quote(bid, ask, delta, previous_bid, previous_ask, spot - previous_spot)
        and date - previous_date <= 7
    )
