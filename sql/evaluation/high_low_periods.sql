-- Grain: one row per model and test period: its errors beside its H-L return.
with spreads as (
    select *
    from portfolio_returns
    where portfolio = 'H-L'
)

select
    forecast_errors.*,
    spreads.ret as high_low,
    spreads.late,
    spreads.net,
from forecast_errors
left join spreads using (formation_date, model)
