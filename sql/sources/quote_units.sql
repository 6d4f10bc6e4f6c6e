-- Grain: one row for the month, and one per file and day, for the `units` suite. Each column is the share of
-- quotes that look wrong. One day of one stock can be extreme, so it is judged by wide limits or not at all.
-- `shares` has them all by the month's limits, to tell which files show a fault that the month has.
with quotes as (
    select
        incoming_quotes.* replace (coalesce(bid, price) as bid, coalesce(ask, price) as ask),
        coalesce(stocks.close, stocks.rejected_price) as spot,
        incoming_quotes.strike / coalesce(stocks.close, stocks.rejected_price) as moneyness,
        (incoming_quotes.expiry - incoming_quotes.date) / 365 as years,
    from incoming_quotes
    left join stocks using (underlying, date)
),

-- At the money, Black-Scholes' Greeks follow from the volatility and the time alone.
compared as (
    select
        *,
        file as quotes_file,
        moneyness between 0.95 and 1.05 and years between 0.04 and 1 and iv between 0.15 and 1.5 as is_comparable,
        0.4 * spot * sqrt(greatest(years, 0)) as model_vega,
    from quotes
),

counted as (
    select
        file,
        date,
        count(*) as quotes,
        count(*) filter (where is_comparable) as comparable,
        count(*) filter (where not is_call) as puts,
        grouping(file) = 1 as is_month,
        min(quotes_file) || if(min(quotes_file) = max(quotes_file), '', ' to ' || max(quotes_file)) as files,
        avg((spot is null)::int) as unpriced,
        avg((moneyness > 10)::int) as strike_over_10,
        avg((moneyness < 0.1)::int) as strike_under_tenth,
        avg((moneyness > 200)::int) as strike_over_200,
        -- After a real collapse of the stock, a put is worth nearly its strike.
        avg((moneyness > 60 and ask < strike / 10)::int) filter (where not is_call and ask > 0) as puts_far_too_cheap,
        avg((moneyness < 0.005)::int) as strike_under_200th,
        avg((bid > greatest(spot, strike))::int) filter (where bid > 0 and spot > 0) as price_high,
        avg((iv > 5)::int) filter (where iv > 0) as iv_over_5,
        avg((iv > 10)::int) filter (where iv > 0) as iv_over_10,
        avg((iv < 0.02)::int) filter (where iv > 0) as iv_low,
        avg((abs(delta) > 1.01)::int) filter (where delta != 0) as delta_high,
        avg((delta > -0.02)::int) filter (where is_comparable and not is_call and delta != 0) as delta_off,
        avg((gamma * spot * spot * iv * years / model_vega not between 0.1 and 10)::int)
        filter (where is_comparable and gamma != 0) as gamma_off,
        avg((vega / model_vega not between 0.1 and 10)::int) filter (where is_comparable and vega != 0) as vega_off,
        avg((abs(theta) * 2 * years / iv / model_vega not between 0.1 and 10)::int)
        filter (where is_comparable and theta != 0) as theta_off,
    from compared
    group by grouping sets ((file, date), ())
)

select
    file,
    quotes,
    if(is_month, 'over the whole month, in ' || files, format('{}, on {}', file, date)) as place,
    if(is_month, unpriced, null) as unpriced,
    case
        when is_month then strike_over_10
        else greatest(if(quotes >= 20, strike_over_200, null), if(puts >= 2, puts_far_too_cheap, null))
    end as strike_high,
    case when is_month then strike_under_tenth when quotes >= 20 then strike_under_200th end as strike_low,
    if(is_month or quotes >= 20, price_high, null) as price_high,
    case when is_month then iv_over_5 when quotes >= 20 then iv_over_10 end as iv_high,
    if(is_month, iv_low, null) as iv_low,
    if(is_month or quotes >= 20, delta_high, null) as delta_high,
    if(is_month or comparable >= 20, delta_off, null) as delta_off,
    if(is_month or comparable >= 20, gamma_off, null) as gamma_off,
    if(is_month or comparable >= 20, vega_off, null) as vega_off,
    if(is_month or comparable >= 20, theta_off, null) as theta_off,
    {
        'strike_high': strike_over_10,
        'strike_low': strike_under_tenth,
        'price_high': counted.price_high,
        'iv_high': iv_over_5,
        'iv_low': counted.iv_low,
        'delta_high': counted.delta_high,
        'delta_off': counted.delta_off,
        'gamma_off': counted.gamma_off,
        'vega_off': counted.vega_off,
        'theta_off': counted.theta_off
    } as shares,
from counted
order by is_month desc, date asc, file asc
