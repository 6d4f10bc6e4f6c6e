-- Grain: one row per link. Compustat's own primary security (P) comes before the one that CRSP chose (C).
select distinct
    lpermno as security,
    zero_padded(gvkey, 6) as company,
    coalesce(linkdt, date '1900-01-01') as first_date,
    linkenddt as last_date,
    if(upper(linkprim) = 'P', 1, 2) as score,
from raw_compustat_links
where lpermno is not null and upper(linktype) in ('LC', 'LU') and upper(linkprim) in ('P', 'C')
