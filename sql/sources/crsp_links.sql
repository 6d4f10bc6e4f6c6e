-- Grain: one row per link.
select distinct
    secid as underlying,
    permno as security,
    sdate as first_date,
    edate as last_date,
    score,
from raw_crsp_links
where permno is not null and sdate is not null
