-- Grain: one row per stock, bucket and day on which the bucket has members or a return.
-- Reads that day and the trading day before.
with members as (
    select
        atm.date,
        atm.underlying,
        atm.split_factor,
        quotes.*,
        bucket_number(atm.days, quotes.is_call, quotes.strike, atm.low_strike, atm.high_strike) as bucket,
    from chain_quotes as quotes
    inner join atm_volatilities as atm using (chain)
),

levels as (
    select
        date,
        underlying,
        bucket,
        count(*) as contracts,
        sum(volume) as volume,
        sum(open_interest) as open_interest,
        100 * per_hundred_sum(members.volume * members.mid, members.contract_size) as dollar_volume,
        max(split_factor) * fixed_point_sum(members.weight * members.mid)
        / nullif(sum(members.weight), 0) as mid,
        fixed_point_sum(members.weight * members.iv)
        / nullif(sum(if(members.iv is null, 0, members.weight)), 0) as iv,
    from members
    group by date, underlying, bucket
),

returns as (
    select
        atm.next_date as date,
        atm.underlying,
        bucket_number(atm.days, changes.is_call, changes.strike, atm.low_strike, atm.high_strike) as bucket,
        fixed_point_sum(changes.weight * (changes.next_mid / changes.mid - 1))
        / sum(changes.weight) as ret,
    from contract_changes as changes
    inner join atm_volatilities as atm using (chain)
    where changes.weight > 0
    group by all
)

select
    date,
    underlying,
    bucket_name(bucket) as bucket,
    returns.ret,
    levels.mid,
    levels.iv,
    coalesce(levels.contracts, 0) as contracts,
    levels.volume,
    levels.dollar_volume,
    levels.open_interest,
from levels
full join returns using (date, underlying, bucket)
where date in (select days.date from days)
