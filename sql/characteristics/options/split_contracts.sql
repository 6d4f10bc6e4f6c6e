-- Grain: one row per contract quoted on the day of a split and on the trading day before. Reads those two days.
-- A split divides the strike, rounded to a cent or, long ago, to an eighth. A permanent id survives it; an id
-- made from the terms does not, and the old one may pass to another contract.
with splits as (
    select *
    from stock_moves
    where split != 1
),

around as (
    select
        splits.date as split_date,
        splits.split,
        quotes.*,
    from standard_quotes as quotes
    inner join splits
        on quotes.underlying = splits.underlying and quotes.date between splits.previous_date and splits.date
)

select
    previous.date as previous_date,
    previous.contract_id as previous_id,
    today.contract_id,
    today.strike,
from around as previous
inner join around as today using (underlying, split_date, expiry, is_call)
where
    previous.date < split_date
    and today.date = split_date
    and abs(today.strike - previous.strike / today.split) <= if(today.contract_id = previous.contract_id, 0.125, 0.01)
qualify row_number() over (
    partition by previous.date, previous.contract_id
    order by today.contract_id != previous.contract_id, today.contract_id
) = 1
