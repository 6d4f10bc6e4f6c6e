-- Grain: one row per model.
with late as (
    select *
    from audit_scores
    where variant = 'late_entry'
),

capped as (
    select *
    from audit_scores
    where variant = 'capped_weights'
),

spreads as (
    select *
    from portfolio_scores
    where portfolio = 'H-L'
)

select
    model,
    forecast_scores.r2_os,
    forecast_scores.r2_os_xs,
    late.r2_os as late_r2,
    spreads.mean as high_low,
    spreads.t,
    spreads.p,
    spreads.sharpe,
    spreads.late,
    spreads.late_t,
    spreads.late_p,
    spreads.net,
    spreads.net_t,
    spreads.net_p,
    spreads.break_even,
    capped.high_low as capped,
from forecast_scores
left join spreads using (model)
left join late using (model)
left join capped using (model)
