-- Grain: one row per standard quote of the trading day before a day in `stock_moves`, in the terms of that later
-- day: joined to its quotes on date, contract and strike, it gives each contract's change. Reads those two days.
select
    stock_moves.date,
    stock_moves.previous_date,
    stock_moves.stock_change,
    quotes.underlying,
    quotes.expiry,
    quotes.is_call,
    quotes.strike as previous_strike,
    quotes.open_interest as previous_open_interest,
    quotes.delta as previous_delta,
    quotes.mid / stock_moves.split as previous_mid,
    if(stock_moves.split = 1, quotes.contract_id, split_contracts.contract_id) as contract_id,
    if(stock_moves.split = 1, quotes.strike, split_contracts.strike) as strike,
from standard_quotes as quotes
inner join stock_moves on quotes.underlying = stock_moves.underlying and quotes.date = stock_moves.previous_date
left join split_contracts
    on quotes.date = split_contracts.previous_date and quotes.contract_id = split_contracts.previous_id
