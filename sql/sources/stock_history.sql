-- Grain: one row per stock and trading day with a price. Reads nothing dated after that day.
with beside_previous as (
    select
        *,
        (price + dividend) * (split_factor / lag(split_factor) over stock) / nullif(lag(price) over stock, 0) - 1
            as price_return,
    from priced_days
    where not (is_sp500(underlying) or is_vix(underlying) or left(underlying, 1) in ('^', '$', '_'))
    window stock as (partition by underlying order by date)
)

select
    date,
    security,
    security as company,
    null as cusip,
    in_universe,
    sic,
    close,
    high,
    low,
    null as bid,
    null as ask,
    volume,
    shares,
    -- Prices alone give no return across a spin-off, or a split that no source declares.
    coalesce(
        total_return, if(undeclared_splits.price_ratio is not null or (changes_terms and dividend = 0), null, price_return)
    ) as ret,
from beside_previous
semi join trading_days using (date)
left join undeclared_splits using (underlying, date)
