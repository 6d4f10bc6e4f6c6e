-- Grain: one row per contract and day, unless source rows conflict; the `keys` suite refuses those.
with repeated as (
    select
        date,
        contract_id,
    from incoming_quotes
    group by date, contract_id
    having count(*) > 1
)

-- Comparing whole rows is slow, so only the repeated keys go through it.
select incoming_quotes.* exclude (file)
from incoming_quotes
anti join repeated using (date, contract_id)
union all
select distinct incoming_quotes.* exclude (file)
from incoming_quotes
semi join repeated using (date, contract_id)
