-- Grain: one row per undeclared split, the newest first.
select
    shown_on is not null as is_shown,
    format('{} on {} (by about {:.3g})', underlying, date, price_ratio) as place,
from undeclared_splits
order by date desc, underlying asc
