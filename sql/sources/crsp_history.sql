-- Grain: one row per CRSP security and trading day. Reads only that day.
select
    incoming_crsp.* exclude (is_delisting),
    compustat_links.company,
from incoming_crsp
semi join trading_days using (date)
left join compustat_links
    on
        incoming_crsp.security = compustat_links.security
        and incoming_crsp.date between compustat_links.first_date and coalesce(compustat_links.last_date, 'infinity')
where incoming_crsp.close is not null or incoming_crsp.ret is not null
qualify row_number() over (
    partition by incoming_crsp.security, incoming_crsp.date
    order by compustat_links.score, compustat_links.company
) = 1
