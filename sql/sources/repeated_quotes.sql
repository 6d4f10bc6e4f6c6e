-- Grain: one row per source row whose contract and day may come up again. Reads only that day.
-- Comparing whole rows is slow, and so is grouping by text, so a hash of the key picks the few that need it.
with repeated as (
    select hash(date, contract_id) as key_hash
    from incoming_quotes
    group by key_hash
    having count(*) > 1
)

select incoming_quotes.*
from incoming_quotes
semi join repeated on hash(incoming_quotes.date, incoming_quotes.contract_id) = repeated.key_hash
