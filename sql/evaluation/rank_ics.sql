-- Grain: one row per period and model: Spearman's correlation of forecasts and returns.
with ranked as (
    select
        formation_date,
        model,
        middle_rank(forecast, (formation_date, model)) as x,
        middle_rank(ret, (formation_date, model)) as y,
    from scored
)

select
    formation_date,
    model,
    comoment(x, y) / sqrt(unless_constant(comoment(x, x)) * unless_constant(comoment(y, y))) as rank_ic,
from ranked
group by formation_date, model
