-- Grain: one row per day on which a bear spread on the S&P 500 has been held for five trading days, with its return.
-- The spread is chosen on the first day; nothing after the last is read.
with levels as (
    select
        date,
        max(close) filter (where is_sp500(underlying)) as spot,
        max(close) filter (where is_vix(underlying)) / 100 as volatility,
    from stocks
    where is_sp500(underlying) or is_vix(underlying)
    group by date
),

puts as (
    select
        date,
        calendar.day_number,
        quotes.contract_id,
        quotes.expiry,
        quotes.strike,
        (quotes.bid + quotes.ask) / 2 as mid,
        quotes.bid > 0 and quotes.bid < quotes.ask as is_tradable,
    from quotes
    inner join calendar using (date)
    where
        is_sp500(quotes.underlying)
        and not quotes.is_call
        and quotes.is_monthly
        and quotes.bid between 0 and quotes.ask
        and quotes.ask > 0
),

-- The nearest expiry that is 14 days away or more, as for positions. A strike listed twice takes its first contract.
chains as (
    select *
    from puts
    where is_tradable and expiry - date >= 14
    qualify
        expiry = min(expiry) over (partition by date)
        and contract_id = min(contract_id) over (partition by date, expiry, strike)
),

intervals as (
    select
        *,
        lead(strike) over by_strike as upper_strike,
        lead(contract_id) over by_strike as upper_id,
        lead(mid) over by_strike as upper_mid,
    from chains
    window by_strike as (partition by date order by strike)
),

-- Each leg is the mix of the two listed puts around its strike whose mean strike is that one. None is extrapolated.
legs as (
    select
        intervals.*,
        sides.side,
        (intervals.expiry - intervals.date) / 365 as years,
        levels.spot * exp(zero_rates.rate * years - sides.deviations * levels.volatility * sqrt(years)) as target,
        (target - intervals.strike) / (intervals.upper_strike - intervals.strike) as upper_weight,
    from intervals
    inner join levels on intervals.date = levels.date
    inner join zero_rates on intervals.date = zero_rates.date and intervals.expiry - intervals.date = zero_rates.days
    cross join (values (1, 1.0), (-1, 1.5)) as sides (side, deviations)
    where target >= intervals.strike and target < intervals.upper_strike
),

spreads as (
    select
        lower_end.date,
        sum(side * (legs.mid + upper_weight * (legs.upper_mid - legs.mid)) order by side) as cost,
        sum(side * (lower_end.mid + upper_weight * (upper_end.mid - lower_end.mid)) order by side) as proceeds,
    from legs
    inner join puts as lower_end
        on legs.contract_id = lower_end.contract_id and legs.day_number + 5 = lower_end.day_number
    inner join puts as upper_end
        on legs.upper_id = upper_end.contract_id and legs.day_number + 5 = upper_end.day_number
    group by lower_end.date
    having count(*) = 2
)

select
    date,
    proceeds / cost - 1 as ret,
from spreads
-- Between equal quotes the cost is zero, but for rounding.
where cost > 1e-9
