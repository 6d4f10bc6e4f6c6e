-- Grain: one row per signal, delay and cost. Reads the whole test period.
with net as (
    select
        vix_returns.*,
        costs.cost_bp,
        long_short_ret - cost_bp / 1e4 * long_short_turnover as long_short_net,
        cmvo_ret - cost_bp / 1e4 * cmvo_turnover as cmvo_net,
    from vix_returns
    cross join (values (0), (1), (2), (5), (10), (20)) as costs (cost_bp)
)

select
    model,
    feature_set,
    delay,
    cost_bp,
    count(*) as days,
    count(net.ic) as ic_days,
    exact_mean(net.ic) as ic,
    exact_mean(net.ic) / nullif(stddev_samp(net.ic order by date), 0) as icir,
    exact_mean(net.rank_ic) as rank_ic,
    exact_mean(net.rank_ic) / nullif(stddev_samp(net.rank_ic order by date), 0) as rank_icir,
    $days_a_year * exact_mean(long_short_net) as long_short_return,
    sqrt($days_a_year) * exact_mean(long_short_net)
    / nullif(stddev_samp(long_short_net order by date), 0) as long_short_ir,
    exact_mean(net.long_short_turnover) as long_short_turnover,
    1e4 * nullif(greatest(exact_sum(long_short_ret), 0), 0)
    / nullif(exact_sum(net.long_short_turnover), 0) as long_short_break_even_bp,
    $days_a_year * exact_mean(cmvo_net) as cmvo_return,
    sqrt($days_a_year) * exact_mean(cmvo_net) / nullif(stddev_samp(cmvo_net order by date), 0) as cmvo_ir,
    exact_mean(net.cmvo_turnover) as cmvo_turnover,
    1e4 * nullif(greatest(exact_sum(cmvo_ret), 0), 0) / nullif(exact_sum(net.cmvo_turnover), 0) as cmvo_break_even_bp,
from net
group by model, feature_set, delay, cost_bp
