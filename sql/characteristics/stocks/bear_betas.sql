-- Grain: one row per formation date and security with a position and 180 five-day returns or more. Reads the five-day
-- spans that end in the 12 months up to that date.
with spans as (
    select
        formation_date,
        min(first_day) as first_day,
    from windows
    where months_back <= 11
    group by formation_date
),

-- Without a single return of the bear spread, no stock is read.
first_needed as (
    select min(calendar.day_number) - 5 as day_number
    from calendar
    inner join market_returns using (date)
    where market_returns.bear_excess is not null and date >= (select min(spans.first_day) from spans)
),

-- Running totals turn each span's return into a difference. A span must have a price on all six of its days.
totals as (
    select
        security,
        date,
        day_number,
        sum(log_units(ret)) over to_date as units,
        count(ret) over to_date as known_days,
    from traded_days
    where day_number >= (select first_needed.day_number from first_needed)
    window to_date as (partition by security order by day_number rows unbounded preceding)
),

five_days as (
    select
        this.security,
        this.date,
        market_returns.market_excess as market,
        market_returns.bear_excess as bear,
        simple_return(this.units - coalesce(prev.units, 0)) - market_returns.riskless as y,
    from totals as this
    inner join totals as prev on this.security = prev.security and this.day_number = prev.day_number + 5
    inner join market_returns on this.date = market_returns.date
    where this.known_days - prev.known_days = 5 and market_returns.bear_excess is not null
),

regressions as (
    select
        formation_date,
        security,
        [
            [comoment(market, market), comoment(market, bear), comoment(market, y)],
            [comoment(bear, bear), comoment(bear, y)]
        ] as moments,
    from five_days
    inner join spans on five_days.date between spans.first_day and spans.formation_date
    group by formation_date, security
    having count(*) >= 180
)

select
    formation_date,
    security,
    first_slope(without_first(moments)) as bear_beta,
from regressions
