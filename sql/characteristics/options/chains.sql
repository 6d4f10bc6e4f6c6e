-- Grain: one row per chain, the quotes of one stock, expiry and day. Reads that day and the next trading day.
-- `chain` numbers them, so that millions of quotes can be held and joined under one integer. `next_chain` is the same
-- expiry on the next trading day, where `stock_moves` allows a comparison.
with quoted as (
    select distinct
        date,
        underlying,
        expiry,
    from quotes
),

numbered as (
    select
        *,
        (row_number() over (order by date, underlying, expiry))::int as chain,
    from quoted
)

select
    numbered.*,
    numbered.expiry - numbered.date as days,
    if(stocks.close > 0, stocks.close, null) as spot,
    stocks.split_factor,
    later.chain as next_chain,
    stock_moves.next_date,
    stock_moves.split,
    stock_moves.stock_change,
from numbered
left join priced_days as stocks on numbered.underlying = stocks.underlying and numbered.date = stocks.date
left join stock_moves on numbered.underlying = stock_moves.underlying and numbered.date = stock_moves.date
left join numbered as later
    on numbered.underlying = later.underlying and numbered.expiry = later.expiry and stock_moves.next_date = later.date
