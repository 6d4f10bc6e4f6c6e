-- Grain: one row per stock and day whose close or quotes were rejected, the newest first.
select
    rejected,
    format('{} on {} ({:.2f} against {:.2f})', underlying, date, rejected_price, close) as place,
from stocks
where rejected is not null
order by date desc, underlying asc
