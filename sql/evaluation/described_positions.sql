-- Grain: one row per position with a return, in a fixed order.
select
    formation_date,
    positions.is_call,
    option_returns.ret,
    positions.expiry - formation_date as days,
    positions.strike / positions.spot as moneyness,
    positions.iv,
    abs(positions.delta) as abs_delta,
from option_returns
inner join positions using (formation_date, contract_id)
order by formation_date, contract_id
