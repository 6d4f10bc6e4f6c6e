-- Grain: one row per stock and day from `$first_day` on which the exchange changed the terms of its open contracts.
-- Reads that day and the stock's previous one. A row that has neither a split nor a cut has unknown terms.
with contracts as materialized (
    select distinct
        date,
        underlying,
        expiry,
        is_call,
        strike,
        contract_size,
        open_shares,
        open_shares_change,
        -- Without an id, a contract that did not trade is known by the old price that it repeats.
        coalesce(lasting_id, price::varchar) as mark,
        lasting_id is not null or volume = 0 as has_old_mark,
    from raw_quotes
    where open_shares_change is not null
),

stock_days as (
    select
        date,
        underlying,
        lag(date) over stock as previous_date,
        -- The exchange counts the change from the open interest that the same terms had.
        sum(open_shares) > 0 and sum(open_shares - open_shares_change) = 0
        and lag(coalesce(sum(open_shares) filter (where expiry > date), 1)) over stock > 0 as starts_anew,
    from contracts
    group by date, underlying
    window stock as (partition by underlying order by date)
),

marked as (
    select *
    from contracts
    qualify count(*) over (partition by date, underlying, expiry, is_call, mark) = 1
),

followed as (
    select
        later.date,
        later.underlying,
        earlier.strike as old,
        later.strike as new,
        later.contract_size != earlier.contract_size as has_new_size,
    from marked as later
    inner join stock_days using (date, underlying)
    inner join marked as earlier using (underlying, expiry, is_call, mark)
    where earlier.date = stock_days.previous_date and later.has_old_mark and later.strike > 0
),

-- An id that is reused changes one strike, and an adjustment changes them all.
restruck as (
    select
        *,
        round(median(old - new) over stock_day, 2) as cut,
        median(old / new) over stock_day as ratio,
    from followed
    window stock_day as (partition by date, underlying)
    qualify avg((old != new)::int) over stock_day > 0.5
),

-- New strikes are rounded to a tick. A split's ratio is the simplest fraction that this allows.
fitted as (
    select
        date,
        underlying,
        cut,
        (sum(exact(old)) filter (where abs(old / ratio - new) <= 2 * $tick))::double
        / (sum(exact(new)) filter (where abs(old / ratio - new) <= 2 * $tick))::double as mean_ratio,
        [round(mean_ratio * n) / n for n in range(1, 21)] as fractions,
        $tick / 2 / median(new) as rounding,
        cut > 0 and avg((abs(old - cut - new) <= $tick)::int) >= 0.9 and bool_or(has_new_size) is not true as is_cut,
        avg((abs(old / ratio - new) <= 2 * $tick)::int) >= 0.9 as is_split,
    from restruck
    group by date, underlying, cut
    having count(distinct new) >= 3
)

select
    date,
    underlying,
    if(is_cut, cut, null) as strike_cut,
    case
        when is_split and not is_cut
            then coalesce(
                list_filter(fractions, lambda fraction: abs(fraction / mean_ratio - 1) <= rounding)[1],
                mean_ratio
            )
    end as split,
from stock_days
left join fitted using (date, underlying)
where date >= $first_day and (starts_anew or fitted.date is not null)
