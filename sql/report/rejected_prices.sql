-- Grain: one row per stock and day whose close, quotes or both were rejected, the newest first.
select
    rejected,
    format('{} on {}', underlying, date) || coalesce(format(' ({:.2f} against {:.2f})', rejected_price, close), '')
        as place,
from stocks
where rejected is not null
order by date desc, underlying asc
