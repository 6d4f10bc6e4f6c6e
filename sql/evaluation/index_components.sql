-- Grain: one row per position formed in `periods`. Reads nothing dated after the formation date.
with near_the_money as (
    select
        formation_date,
        positions.underlying,
        contract_id,
        positions.mid,
        spot,
        strike,
        rates.rate,
        volatility,
        if(is_call, 1, -1) as side,
        ttm / 365 as years,
        black_scholes_d1(spot, strike, ttm / 365, rates.rate, volatility) as d1,
    from positions
    inner join contract_characteristics using (formation_date, underlying, contract_id)
    inner join stock_frictions using (formation_date, underlying)
    inner join rates on positions.formation_date = rates.date
    where bucket = 'short_term_atm'
),

valued as (
    select
        *,
        black_scholes_value(side, spot, strike, years, rate, volatility, d1) as value,
    from near_the_money
),

gaps as (
    select
        formation_date,
        underlying,
        abs(exact_mean(ln(mid / value))) as price_gap,
    from valued
    where value > 0
    group by formation_date, underlying
)

select
    formation_date,
    contract_id,
    underlying,
    stock_characteristics.idiovol,
    stock_characteristics.mve,
    accounting_characteristics.age,
    stock_frictions.ownership,
    stock_frictions.analysts,
    contract_characteristics.optspread,
    expected_costs.short_margin / contract_characteristics.mid as margin,
    contract_characteristics.doi,
    bucket_characteristics.bucket_vol,
    surface_characteristics.ivvol,
    stock_frictions.kurtosis,
    stock_characteristics.baspread,
    abs(surface_characteristics.ivrv) as volatility_gap,
    gaps.price_gap,
    abs(lead_forecasts.forecast) as forecast_size,
from contract_characteristics
inner join expected_costs using (formation_date, contract_id)
inner join lead_forecasts using (formation_date, contract_id)
left join bucket_characteristics using (formation_date, underlying, bucket)
left join stock_characteristics using (formation_date, underlying)
left join surface_characteristics using (formation_date, underlying)
left join accounting_characteristics using (formation_date, underlying)
left join stock_frictions using (formation_date, underlying)
left join gaps using (formation_date, underlying)
