-- Grain: no rows. WRDS lists views whose tables an account may not read, so only a query shows what is licensed.
select 1
from $relation
where false
