-- Grain: at most one row. WRDS lists views that an account may not read, so only a query shows what is licensed.
-- It must ask for a row, because the server skips a view's guard when it can tell that no row is wanted.
select 1
from $relation
limit 1  -- noqa: AM09
