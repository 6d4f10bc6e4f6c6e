-- Grain: one row per underlying in the quotes.
with stocks as (
    select
        quoted.underlying,
        count(data_days.date) as days,
        count(data_days.date) filter (where priced.has_price is not true) as unpriced_days,
    from quoted
    left join priced using (underlying, date)
    left join data_days using (date)
    group by quoted.underlying
)

select
    *,
    underlying in (
        select priced.underlying from priced
        where priced.has_price
    ) as is_priced,
    is_sp500(underlying) as is_sp500,
    coalesce((select bool_or(is_vix(indices.underlying)) from priced as indices), false) as has_vix,
from stocks
order by underlying
