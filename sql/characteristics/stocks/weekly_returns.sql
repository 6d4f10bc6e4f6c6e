-- Grain: one row per security and calendar week with a return. Reads that week and the one before, in which the
-- security must have been priced, or the week could be a partial one.
with weeks as (
    select
        security,
        friday,
        bool_or(in_universe) as in_universe,
        whole_sum(log_units(ret)) as units,
    from traded_days
    group by security, friday
)

select
    this.security,
    this.friday,
    -- Membership is that of the week before, so that a delisting's return still counts.
    prev.in_universe,
    simple_return(this.units) as ret,
from weeks as this
inner join weeks as prev on this.security = prev.security and this.friday = prev.friday + 7
where this.units is not null
