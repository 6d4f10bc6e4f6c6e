-- Grain: one row per contract and day, unless source rows conflict; the `keys` suite refuses those.
select incoming_quotes.* exclude (file)
from incoming_quotes
anti join repeated_quotes using (date, contract_id)
union all
select distinct * exclude (file)
from repeated_quotes
