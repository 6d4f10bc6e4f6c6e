-- Grain: one row per exit reason. The statistics are printed to two decimals, so the order of sums is free.
select
    exit_reason,
    count(*) as contracts,
    avg((filled_days > 0)::int) as filled_share,
    avg(ret) as mean,
    stddev_samp(ret) as sd,
from option_returns
group by exit_reason
order by contracts desc, exit_reason asc
