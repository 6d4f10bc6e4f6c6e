-- Grain: one row per underlying in the quotes.
select
    quoted.underlying,
    coalesce(priced.has_price, false) as is_priced,
    is_sp500(quoted.underlying) as is_sp500,
    coalesce((select bool_or(is_vix(indices.underlying)) from priced as indices), false) as has_vix,
from quoted
left join priced using (underlying)
order by quoted.underlying
