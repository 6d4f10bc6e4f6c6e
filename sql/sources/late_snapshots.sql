-- Grain: one row per stock whose quotes have a day of last trade, for the `days` suite. It reads the whole month, but
-- only to refuse a source. A snapshot is one file's quotes of one day. It is late if none of its contracts traded on
-- that day, and some did on the trading day before.
with stock_days as (
    select
        underlying,
        file,
        date,
        bool_or(last_trade_date >= date) as has_traded,
        count(*) filter (where last_trade_date = previous_date) as traded_day_before,
    from raw_quotes
    inner join trading_days using (date)
    where last_trade_date is not null
    group by underlying, file, date
),

snapshots as (
    select
        *,
        traded_day_before > 0 and not bool_or(has_traded) over (partition by file, date) as is_late,
    from stock_days
)

select
    -- Options that seldom trade can look late by chance, on a day or two or in a few contracts.
    if(
        count(distinct date) filter (where is_late) >= 3 and sum(traded_day_before) filter (where is_late) >= 10,
        avg(is_late::int),
        0
    ) as late_share,
    format(
        '{} on {} days, first on {} in {}',
        underlying,
        count(distinct date) filter (where is_late),
        min(date) filter (where is_late),
        first(file order by date, file) filter (where is_late)
    ) as place,
from snapshots
group by underlying
order by underlying
