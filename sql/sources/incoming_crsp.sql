-- Grain: one row per source row. Reads only that row.
select
    file,
    dlycaldt as date,
    permno as security,
    short_cusip(raw_crsp.cusip) as cusip,
    nullif(siccd, 0) as sic,
    if(dlyret >= -1, dlyret, null) as ret,
    nullif(abs(dlyprc), 0) as close,
    -- On a day with no trade, the closing quotes stand in for the range.
    nullif(abs(coalesce(dlyhigh, dlyask)), 0) as high,
    nullif(abs(coalesce(dlylow, dlybid)), 0) as low,
    nullif(dlybid, 0) as bid,
    nullif(dlyask, 0) as ask,
    -- Until 2004 Nasdaq counted both sides of a dealer's trade.
    if(dlyvol >= 0, dlyvol, null) / case
        when coalesce(upper(primaryexch), '') != 'Q' or dlycaldt >= date '2004-01-01' then 1
        when dlycaldt >= date '2002-01-01' then 1.6
        when dlycaldt >= date '2001-02-01' then 1.8
        else 2
    end as volume,
    nullif(1000 * shrout, 0) as shares,
    coalesce(upper(dlydelflg) = 'Y', false) as is_delisting,
    coalesce(
        upper(sharetype) = 'NS'
        and upper(securitytype) = 'EQTY'
        and upper(securitysubtype) = 'COM'
        and upper(usincflg) = 'Y'
        and upper(issuertype) in ('ACOR', 'CORP')
        and upper(primaryexch) in ('N', 'A', 'Q')
        and coalesce(upper(conditionaltype), 'RW') in ('RW', 'NW')
        and coalesce(upper(tradingstatusflg), 'A') = 'A'
        and not is_delisting,
        false
    ) as in_universe,
from raw_crsp
