-- Grain: one row per exit reason. Sums are ordered, because the report's CSV files hold every digit.
select
    exit_reason,
    count(*) as contracts,
    avg((filled_days > 0)::int) as filled_share,
    avg(ret order by formation_date, contract_id) as mean,
    stddev_samp(ret order by formation_date, contract_id) as sd,
from option_returns
group by exit_reason
order by contracts desc, exit_reason asc
