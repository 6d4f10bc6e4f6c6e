-- Grain: one row per stock and day of IBES' monthly count. Of two IBES tickers with one CUSIP, the larger count.
select
    statpers as date,
    short_cusip(raw_analysts.cusip) as cusip,
    max(numest) as analysts,
from raw_analysts
where raw_analysts.cusip is not null and coalesce(fpi, '1') = '1' and coalesce(upper(measure), 'EPS') = 'EPS'
group by statpers, short_cusip(raw_analysts.cusip)
