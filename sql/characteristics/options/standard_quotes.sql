-- Grain: one row per two-sided quote, or price of a trade, of a standard contract. Reads only that row.
-- The strike and price of a non-standard contract refer to some other deliverable than the usual shares.
-- Averages are weighted by open interest, and equally where the data has none.
select
    date,
    underlying,
    expiry,
    is_call,
    strike,
    delta,
    contract_size,
    quote_mid(bid, ask, price) as mid,
    usable_iv(quotes.iv) as iv,
    usable_count(quotes.volume) as volume,
    usable_count(quotes.open_interest) as open_interest,
    if(has_open_interest is false, 1, usable_count(quotes.open_interest)) as weight,
from quotes
where is_standard and is_priced(bid, ask, price)
