-- Grain: one row per stock and quarter. A row with a later vintage (fdate) repeats an old report.
with holdings as (
    select distinct
        short_cusip(raw_ownership.cusip) as cusip,
        rdate as report_date,
        mgrno,
        shares,
    from raw_ownership
    where raw_ownership.cusip is not null and shares >= 0 and coalesce(fdate, rdate) = rdate
)

select
    cusip,
    report_date,
    report_date + 45 as known_date,
    sum(round(shares)::bigint) as shares,
from holdings
group by cusip, report_date
