-- Grain: one row per year of formation: means over its formation dates.
with held as (
    select
        formation_date,
        positions.underlying,
        stocks.security,
        count(*) as contracts,
        count_if(is_call) as calls,
    from positions
    inner join stocks on positions.underlying = stocks.underlying and positions.formation_date = stocks.date
    group by formation_date, positions.underlying, stocks.security
),

universe as (
    select
        date as formation_date,
        security,
        close * shares / 1e6 as market_value,
        middle_rank(close * shares, date) as size_rank,
    from stock_history
    where date in (select held.formation_date from held) and in_universe and close * shares > 0
),

markets as (
    select
        formation_date,
        exact_sum(market_value) as total_value,
    from universe
    group by formation_date
),

by_period as (
    select
        formation_date,
        count(*) as stocks,
        sum(held.contracts) as contracts,
        sum(held.calls) / sum(held.contracts) as calls,
        exact_sum(market_value) / max(total_value) as market_share,
        exact_mean(universe.size_rank) as size_rank,
    from held
    left join universe using (formation_date, security)
    left join markets using (formation_date)
    group by formation_date
)

select
    year(formation_date) as year,
    count(*) as periods,
    exact_mean(by_period.stocks) as stocks,
    exact_mean(by_period.contracts) as contracts,
    exact_mean(by_period.calls) as calls,
    exact_mean(by_period.market_share) as market_share,
    exact_mean(by_period.size_rank) as size_rank,
from by_period
group by year(formation_date)
