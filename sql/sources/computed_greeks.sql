-- Grain: one row per contract and trading day. Reads that day's prices and the dividends known by then.
with priced_days as (
    select
        underlying,
        date,
        close,
    from stocks
),

-- A special dividend lowers the strike as much as the stock, so it leaves the option's value alone.
coming_dividends as (
    select
        priced_days.underlying,
        priced_days.date,
        list((dividends.ex_date - priced_days.date) / 365 order by dividends.ex_date, dividends.amount) as years,
        list(dividends.amount order by dividends.ex_date, dividends.amount) as amounts,
    from priced_days
    inner join dividends
        on
            priced_days.underlying = dividends.underlying
            and priced_days.date >= dividends.known_date
            and priced_days.date < dividends.ex_date
    where dividends.kind = 'regular'
    group by priced_days.underlying, priced_days.date
),

solved as (
    select
        quotes.*,
        case
            when not quotes.vendor_greeks and quotes.bid between 0 and quotes.ask
                then implied_greeks(
                    (quotes.bid + quotes.ask) / 2,
                    priced_days.close,
                    quotes.strike,
                    (quotes.expiry - quotes.date) / 365,
                    zero_rates.rate,
                    quotes.is_call,
                    coalesce(coming_dividends.years, []),
                    coalesce(coming_dividends.amounts, [])
                )
        end as computed,
    from distinct_quotes as quotes
    left join priced_days using (underlying, date)
    left join coming_dividends using (underlying, date)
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
    volume,
    open_interest,
    is_standard,
    is_monthly,
    has_volume,
    has_open_interest,
    coalesce(iv, computed['iv']) as iv,
    coalesce(delta, computed['delta']) as delta,
    coalesce(gamma, computed['gamma']) as gamma,
    coalesce(vega, computed['vega']) as vega,
    coalesce(theta, computed['theta']) as theta,
from solved
