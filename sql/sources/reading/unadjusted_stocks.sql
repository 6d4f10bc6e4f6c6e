-- Grain: one row per row of `adjusted`, with prices, volume and dividends as they were on the day. It reads a file's
-- later rows, but only to take back what the vendor took from them.
with days as (
    select
        file,
        underlying,
        date,
        max(close) as close,
        max(split) as split,
        max(dividend) as dividend,
    from adjusted
    group by file, underlying, date
),

yields as (
    select
        *,
        dividend / nullif(lag(close ignore nulls) over (partition by file, underlying order by date), 0) as yield,
    from days
),

-- Yahoo multiplies earlier prices by 1 - dividend / close. In adjusted prices, the inverse of that product is a sum.
later as (
    select
        *,
        coalesce(product(split) over later_days, 1) as shares,
        1 + coalesce(sum(yield) over later_days, 0) as payout,
    from yields
    window later_days as (partition by file, underlying order by date rows between 1 following and unbounded following)
),

-- yfinance takes dividends out of the close unless it is told not to, and then it mostly writes Adj Close beside it.
-- Without that column, the closes tell: traded prices are whole cents.
stocks as (
    select
        file,
        underlying,
        coalesce(
            getvariable('dividends_too')::boolean,
            avg(is_whole_cents(close * shares * payout)::int - is_whole_cents(close * shares)::int)
            filter (where payout != 1) > 0.3,
            false
        ) as dividends_too,
    from later
    group by file, underlying
),

factors as (
    select
        file,
        underlying,
        later.date,
        later.shares as later_shares,
        later.shares * if(stocks.dividends_too, later.payout, 1) as factor,
    from later
    inner join stocks using (file, underlying)
)

select
    adjusted.* replace (
        restored(adjusted.close, factors.factor) as close,
        restored(adjusted.high, factors.factor) as high,
        restored(adjusted.low, factors.factor) as low,
        adjusted.volume / factors.later_shares as volume,
        round(adjusted.dividend * factors.later_shares, 6) as dividend
    )
from adjusted
inner join factors using (file, underlying, date)
