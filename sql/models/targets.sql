-- Grain: one row per chosen position whose period ended in the year. The target is the return in `learned_returns`, cut
-- at its own period's 0.1% and 99.9% quantiles so that a few extreme ones cannot steer a squared-error fit.
with learned as (
    select
        formation_date,
        option_returns.underlying,
        contract_id,
        learned_returns.ret * chosen_positions.scale as ret,
    from option_returns
    inner join learned_returns using (formation_date, contract_id)
    inner join chosen_positions using (formation_date, contract_id)
    semi join periods using (formation_date)
    where option_returns.ret is not null
),

limits as (
    select
        formation_date,
        quantile_cont(ret, 0.001) as lowest,
        quantile_cont(ret, 0.999) as highest,
    from learned
    group by formation_date
)

select
    formation_date,
    underlying,
    contract_id,
    least(greatest(learned.ret, limits.lowest), limits.highest) as target,
from learned
inner join limits using (formation_date)
