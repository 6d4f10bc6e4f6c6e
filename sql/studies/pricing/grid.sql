-- One row per point of the grid: a European call on a stock without dividends. No dates are involved.
with priced as (
    select
        *,
        black_scholes_d1(spot, strike, years, rate, volatility) as d1,
        black_scholes_value(1, spot, strike, years, rate, volatility, d1) as price,
    from draws
)

select
    point,
    spot,
    strike,
    rate,
    years,
    volatility,
    price,
    price + noise as observed,
    case when is_train then 'train' when is_test then 'test' else 'unused' end as split,
from priced
