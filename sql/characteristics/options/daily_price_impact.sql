-- Grain: one row per stock and day with a traded contract whose change is known. Reads that day and the one before.
with traded as (
    select
        chains.next_date as date,
        chains.underlying,
        next_volume as volume,
        next_mid,
        mid / chains.split as previous_mid,
        abs(next_mid - mid - delta * chains.stock_change) as hedged_change,
    from contract_changes
    inner join chains using (chain)
    where next_volume > 0 and delta is not null
)

-- Each contract's weight, its volume, cancels against the volume in its dollar volume.
select
    date,
    underlying,
    fixed_point_sum(hedged_change / next_mid) / sum(volume) as absolute_impact,
    fixed_point_sum(hedged_change / next_mid / previous_mid) / sum(volume) as relative_impact,
from traded
group by date, underlying
