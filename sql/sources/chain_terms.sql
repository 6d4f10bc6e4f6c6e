-- Grain: that of `listed_chains`, with what the market's rules say of each. Reads only that day.
-- The root of adjusted contracts ends in a digit. A ticker may do so too, so a name is taken for such a root only on a
-- day on which the name without its digit is quoted.
with names as (
    select distinct
        date,
        underlying,
    from listed_chains
)

select
    chains.date,
    chains.underlying,
    expiries.listed,
    expiries.expiry,
    expiries.eve,
    coalesce(expiries.is_monthly, expiries.listed = max(expiries.listed) over same_month) as is_monthly,
    stems.underlying is not null and regexp_matches(chains.underlying, '^\D+\d$') as is_adjusted_root,
    market_indices.name is not null or has_index_name(chains.underlying) as is_index,
    $index_options as admits_indices,
    $is_european as has_european_stocks,
    market_indices.is_american is not true as has_european_index,
    $standard_size::int as standard_size,
    traded_lots.traded_size,
from listed_chains as chains
inner join expiries on chains.expiry = expiries.listed
left join names as stems on chains.date = stems.date and chains.underlying[:-2] = stems.underlying
left join market_indices on index_name(chains.underlying) = market_indices.name
left join traded_lots
    on
        chains.date = traded_lots.date
        and chains.underlying = traded_lots.underlying
        and chains.expiry = traded_lots.expiry
window same_month as (partition by chains.date, chains.underlying, date_trunc('month', expiries.listed))
