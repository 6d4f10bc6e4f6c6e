-- Grain: one row per model and test period.
select
    formation_date,
    model,
    sum(portfolio_returns.ret) over (partition by model order by formation_date) as high_low,
    1 - errors.squared_errors_xs / nullif(errors.squared_returns_xs, 0) as r2_os_xs,
from forecast_errors as errors
inner join portfolio_returns using (formation_date, model)
where portfolio_returns.portfolio = 'H-L'
