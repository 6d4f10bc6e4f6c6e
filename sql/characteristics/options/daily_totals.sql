-- Grain: one row per stock and day of the month with a two-sided quote or a trade. Reads only that day.
with two_sided as (
    select
        date,
        underlying,
        is_call,
        is_standard,
        contract_size,
        ask - bid as spread,
        usable_count(quotes.volume) as volume,
        usable_count(quotes.open_interest) as open_interest,
        quote_mid(bid, ask, price) as mid,
        quotes.expiry between days.fifth_day_on and days.thirty_fifth_day_on as expires_soon,
    from quotes
    inner join days using (date)
    where is_priced(bid, ask, price)
)

-- Totals include a stock's non-standard contracts. An index or a fund has no standard ones.
select
    date,
    underlying,
    sum(two_sided.volume) as volume,
    sum(two_sided.volume * (not is_call)::int) as put_volume,
    sum(two_sided.volume * (expires_soon and is_call)::int) as short_call_volume,
    sum(two_sided.volume * (expires_soon and not is_call)::int) as short_put_volume,
    sum(two_sided.volume * contract_size) as share_volume,
    sum(two_sided.volume * contract_size * expires_soon::int) as short_share_volume,
    sum((two_sided.volume > 0)::int) as options_traded,
    per_hundred_sum(two_sided.volume * mid, contract_size) as premium,
    fixed_point_sum(two_sided.volume * two_sided.spread / mid) / nullif(sum(two_sided.volume), 0) as spread,
    sum(two_sided.open_interest) as open_interest,
    100 * per_hundred_sum(two_sided.open_interest * mid, contract_size) as dollar_open_interest,
from two_sided
group by date, underlying
having bool_or(is_standard)
