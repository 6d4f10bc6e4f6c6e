-- Grain: one row per smile: a day, stock, side and expiry. Reads that day only.
-- A chain is the smiles of one day, stock and side, and bears the number of its first.
select
    row_number() over (order by date, underlying, is_call, days) as smile,
    rank() over (order by date, underlying, is_call) as chain,
    date,
    underlying,
    is_call,
    days,
    has_informative,
    forward,
    date in (select periods.formation_date from periods) as is_formation,
from smile_expiries
inner join smile_forwards using (date, underlying, days)
