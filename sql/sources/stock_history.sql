-- Grain: one row per stock and trading day with a price. Reads nothing dated after that day.
with beside_previous as (
    select
        *,
        lag(date) over stock as last_priced,
        lag(rejected = 'close') over stock as after_wrong_close,
        (price + dividend) * (split_factor / lag(split_factor) over stock) / nullif(lag(price) over stock, 0) - 1
            as price_return,
    from priced_days
    where not has_index_name(underlying) and upper(underlying) not in (select market_indices.name from market_indices)
    window stock as (partition by underlying order by date)
),

may_be_splits as (
    select
        underlying,
        date,
    from price_jumps
    where not knows_splits and if(shown_on = date, is_split, has_split_ratio)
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
    case
        -- After a missing row the vendor's return would leave out that day's move, and after a wrong close add one.
        when total_return is not null and coalesce(last_priced = previous_date, true) and after_wrong_close is not true
            then total_return
        -- Prices alone give no return across a spin-off, or a jump that may be a split by the evidence of that day.
        when may_be_splits.date is null and not (changes_terms and dividend = 0) then price_return
    end as ret,
from beside_previous
inner join trading_days using (date)
left join may_be_splits using (underlying, date)
