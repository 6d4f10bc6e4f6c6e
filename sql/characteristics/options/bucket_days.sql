-- Grain: one row per stock, bucket and day on which the bucket has members or a return.
-- Reads that day and the trading day before.
with members as (
    select
        quotes.*,
        bucket_number(atm.days, quotes.is_call, quotes.strike, atm.low_strike, atm.high_strike) as bucket,
    from standard_quotes as quotes
    inner join atm_volatilities as atm using (date, underlying, expiry)
    where date >= (select min(days.date) from days)
),

levels as (
    select
        date,
        underlying,
        bucket,
        count(*) as contracts,
        sum(volume) as volume,
        sum(open_interest) as open_interest,
        100 * fixed_point_sum(members.volume * members.mid) as dollar_volume,
        fixed_point_sum(members.open_interest * members.mid) / nullif(sum(members.open_interest), 0) as mid,
        fixed_point_sum(members.open_interest * members.iv)
        / nullif(sum(if(members.iv is null, 0, members.open_interest)), 0) as iv,
    from members
    group by date, underlying, bucket
),

previous_members as (
    select
        carried.*,
        bucket_number(atm.days, carried.is_call, carried.previous_strike, atm.low_strike, atm.high_strike) as bucket,
    from carried_quotes as carried
    inner join atm_volatilities as atm
        on carried.previous_date = atm.date and carried.underlying = atm.underlying and carried.expiry = atm.expiry
    where carried.previous_open_interest > 0
),

returns as (
    select
        date,
        previous.underlying,
        previous.bucket,
        fixed_point_sum(previous_open_interest * (today.mid / previous_mid - 1)) / sum(previous_open_interest) as ret,
    from previous_members as previous
    inner join standard_quotes as today using (date, contract_id, strike)
    group by date, previous.underlying, previous.bucket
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
