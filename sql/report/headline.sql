-- Grain: one row per model.
select
    forecast_scores.model,
    forecast_scores.periods,
    forecast_scores.r2_os,
    forecast_scores.r2_os_xs,
    portfolio_scores.mean,
    portfolio_scores.sd,
    portfolio_scores.sharpe,
    portfolio_scores.t,
from forecast_scores
left join portfolio_scores on forecast_scores.model = portfolio_scores.model and portfolio_scores.portfolio = 'H-L'
order by forecast_scores.model
