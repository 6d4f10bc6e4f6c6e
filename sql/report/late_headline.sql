-- Grain: one row per model. The late entry comes first, for data in which the plain figures hold the bid-ask bounce.
select
    model,
    late.r2_os as late_r2,
    late.r2_os_xs as late_r2_xs,
    late.high_low as late,
    late.t as late_t,
    late.p as late_p,
    late.sharpe as late_sharpe,
    late.net as assumed_net,
    late.net_t,
    late.net_p,
    plain.r2_os as same_day_r2,
    plain.high_low as same_day,
from audit_scores as late
inner join audit_scores as plain using (model)
where late.variant = 'late_entry' and plain.variant = 'plain'
