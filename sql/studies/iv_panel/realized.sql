-- Grain: one row per row of `option_days` and window that has nine tenths of its returns. Reads nothing after that day.
-- A window's sums are the difference of two running sums, which are exact.
with returns as (
    select
        security,
        day_number,
        ln(1 + ret) as log_return,
    from stock_history
    inner join day_numbers using (date)
    semi join option_days using (security)
    where ret > -1
),

running as (
    select
        security,
        day_number,
        count(*) over so_far as n,
        sum(in_units(log_return)) over so_far as total,
        sum(in_units(log_return * log_return)) over so_far as squares,
    from returns
    window so_far as (partition by security order by day_number)
),

spans as (
    select
        date,
        underlying,
        security,
        windows.name,
        windows.days,
        day_number as last_day,
        day_number - windows.days as day_before,
    from option_days
    inner join day_numbers using (date)
    cross join windows
),

sums as (
    select
        spans.*,
        ended.n - coalesce(earlier.n, 0) as n,
        from_units(ended.total - coalesce(earlier.total, 0)) as total,
        from_units(ended.squares - coalesce(earlier.squares, 0)) as squares,
    from spans
    asof join running as ended on spans.security = ended.security and spans.last_day >= ended.day_number
    asof left join running as earlier on spans.security = earlier.security and spans.day_before >= earlier.day_number
)

select
    date,
    underlying,
    name,
    100 * sqrt(252 * greatest(squares - total * total / n, 0) / (n - 1)) as volatility,
from sums
where 10 * n >= 9 * days
