-- Grain: one row per stock and day with a traded contract whose change is known. Reads that day and the one before.
with traded as (
    select
        date,
        carried.underlying,
        today.volume,
        today.mid,
        carried.previous_mid,
        abs(today.mid - carried.previous_mid - carried.previous_delta * carried.stock_change) as hedged_change,
    from carried_quotes as carried
    inner join standard_quotes as today using (date, contract_id, strike)
    where today.volume > 0 and carried.previous_delta is not null
)

-- Each contract's weight, its volume, cancels against the volume in its dollar volume.
select
    date,
    underlying,
    fixed_point_sum(hedged_change / mid) / sum(volume) as absolute_impact,
    fixed_point_sum(hedged_change / (mid * previous_mid)) / sum(volume) as relative_impact,
from traded
group by date, underlying
