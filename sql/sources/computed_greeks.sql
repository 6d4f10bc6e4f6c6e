-- Grain: one row per contract and trading day. Reads that day's prices and the dividends known by then.
-- A vendor's Greeks may rest on a close that was rejected, so that day's are computed too.
with priced_days as (
    select
        underlying,
        date,
        if(rejected = 'quotes', null, stocks.close) as close,
        coalesce(rejected = 'close', false) as has_new_close,
    from stocks
),

schedules as (
    select
        underlying,
        date,
        list(days / 365 order by days, amount) as years,
        list(amount order by days, amount) as amounts,
    from coming_dividends
    group by underlying, date
),

solved as (
    select
        quotes.*,
        quotes.vendor_greeks and priced_days.has_new_close is not true as keeps_greeks,
        case
            when not keeps_greeks and coalesce(quotes.bid between 0 and quotes.ask, quotes.price > 0)
                then implied_greeks(
                    coalesce(quotes.price, (quotes.bid + quotes.ask) / 2),
                    priced_days.close,
                    quotes.strike,
                    (quotes.expiry - quotes.date) / 365,
                    zero_rates.rate,
                    quotes.is_call,
                    quotes.is_european,
                    coalesce(schedules.years, []),
                    coalesce(schedules.amounts, [])
                )
        end as computed,
    from distinct_quotes as quotes
    left join priced_days using (underlying, date)
    left join schedules using (underlying, date)
    left join zero_rates on quotes.date = zero_rates.date and zero_rates.days = rate_days(quotes.expiry - quotes.date)
)

select
    date,
    underlying,
    contract_id,
    expiry,
    is_call,
    strike,
    bid,
    ask,
    price,
    volume,
    open_interest,
    contract_size,
    is_standard,
    is_index,
    is_european,
    is_monthly,
    has_spread,
    has_volume,
    has_open_interest,
    if(keeps_greeks, solved.iv, computed['iv']) as iv,
    if(keeps_greeks, solved.delta, computed['delta']) as delta,
    if(keeps_greeks, solved.gamma, computed['gamma']) as gamma,
    if(keeps_greeks, solved.vega, computed['vega']) as vega,
    if(keeps_greeks, solved.theta, computed['theta']) as theta,
from solved
