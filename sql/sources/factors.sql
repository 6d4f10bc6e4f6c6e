-- Grain: one row per trading day with any factor, whichever files have them. Reads only that day.
select
    date,
    max(value) filter (where factor = 'mktrf') as mktrf,
    max(value) filter (where factor = 'smb') as smb,
    max(value) filter (where factor = 'hml') as hml,
    max(value) filter (where factor = 'umd') as umd,
    max(value) filter (where factor = 'rmw') as rmw,
    max(value) filter (where factor = 'cma') as cma,
    max(value) filter (where factor = 'rf') as rf,
from incoming_factors
group by date
