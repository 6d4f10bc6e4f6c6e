-- Grain: one row per formation date and stock with a position and a usable quarter. Reads the 12 months that end on
-- that date.
with past_year as (
    select
        held.formation_date,
        held.underlying,
        stock_history.ret,
    from held
    inner join windows on held.formation_date = windows.formation_date and windows.months_back = 11
    inner join stock_history
        on
            held.security = stock_history.security
            and stock_history.date between windows.first_day and held.formation_date
    where stock_history.ret is not null
),

volatilities as (
    select
        formation_date,
        underlying,
        sqrt(252 * comoment(ret, ret) / nullif(count(*) - 1, 0)) as equity_volatility,
    from past_year
    group by formation_date, underlying
),

firms as (
    select
        formation_date,
        underlying,
        usable_quarterly.debt,
        held.market_value / 1e6 as equity,
        (1 + stock_characteristics.mom12m) * (1 + stock_characteristics.mom1m) - 1 as drift,
        quotient(equity * equity_volatility + debt * (0.05 + 0.25 * equity_volatility), equity + debt) as volatility,
        quotient(ln(quotient(equity + debt, debt)) + drift - volatility * volatility / 2, volatility) as distance,
    from held
    inner join usable_quarterly using (formation_date, company)
    left join stock_characteristics using (formation_date, underlying)
    left join volatilities using (formation_date, underlying)
)

select
    formation_date,
    underlying,
    case
        when debt = 0 then 0
        when debt > 0 then normal_cdf(-distance)
    end as defrisk,
from firms
