-- Grain: one row for the month, and one per file and day, for the `units` suite. Each column is the share of
-- quotes that look wrong. One day of one stock can be extreme, so it is judged by wide limits or not at all.
with quotes as (
    select
        incoming_quotes.*,
        stocks.close as spot,
        incoming_quotes.strike / stocks.close as moneyness,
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

shares as (
    select
        file,
        date,
        count(*) as quotes,
        grouping(file) = 1 as is_month,
        min(quotes_file) || if(min(quotes_file) = max(quotes_file), '', ' to ' || max(quotes_file)) as files,
        avg((spot is null)::int) as unpriced,
        avg((moneyness > 10)::int) as strike_over_10,
        avg((moneyness < 0.1)::int) as strike_under_tenth,
        avg((moneyness > 200)::int) as strike_over_200,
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
    price_high,
    delta_high,
    if(is_month, 'over the whole month, in ' || files, format('{}, on {}', file, date)) as place,
    if(is_month, unpriced, null) as unpriced,
    if(is_month, strike_over_10, strike_over_200) as strike_high,
    if(is_month, strike_under_tenth, strike_under_200th) as strike_low,
    if(is_month, iv_over_5, iv_over_10) as iv_high,
    if(is_month, iv_low, null) as iv_low,
    if(is_month, delta_off, null) as delta_off,
    if(is_month, gamma_off, null) as gamma_off,
    if(is_month, vega_off, null) as vega_off,
    if(is_month, theta_off, null) as theta_off,
from shares
where is_month or quotes >= 20
order by is_month desc, date asc, file asc
