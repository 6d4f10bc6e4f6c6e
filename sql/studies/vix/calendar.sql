-- Grain: one row per trading day, from the first with data. A day that the files skip stays in, so that no return
-- reaches across it. A day on which the stock exchange was closed counts if it has both features and indices.
with listed as (
    select date from complete_terms
    intersect
    select date from incoming_indices
)

select date
from exchange_days
where
    date >= (select min(date) from complete_terms)
    or date >= (select min(date) from incoming_indices)
union
select date from listed
