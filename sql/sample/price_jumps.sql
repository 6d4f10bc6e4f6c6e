-- Grain: one row per stock and day on which its price jumped although no source has a split or a change of terms, with
-- what its strikes show. `shown_on` is the first day, from that one on, whose quotes tell a split from a real move, and
-- `is_split` is their answer. Both are null if no quotes up to the month's end do.
with moves as (
    select
        underlying,
        date,
        knows_splits,
        lag(date) over stock as previous_date,
        lag(price) over stock / price as price_ratio,
        split_factor != lag(split_factor) over stock or changes_terms or delisting_value is not null as is_declared,
    from priced_days
    where price > 0
    window stock as (partition by underlying order by date)
),

-- The smallest common split is five for four, and the stock may rise on the day.
jumps as (
    select *
    from moves
    semi join trading_days using (date)
    anti join events on moves.underlying = events.underlying and moves.date = events.date and events.event = 'split'
    where abs(ln(price_ratio)) > ln(1.12) and not is_declared
),

chains as materialized (
    select
        underlying,
        date as quoted_on,
        expiry,
        strike,
        is_call,
        ask,
        open_interest,
    from quotes
    semi join jumps using (underlying)
    where strike > 0
),

listed as materialized (
    select
        underlying,
        quoted_on,
        expiry,
        strike,
        sum(usable_count(open_interest)) as open_interest,
    from chains
    group by underlying, quoted_on, expiry, strike
),

chain_days as (
    select distinct
        underlying,
        quoted_on,
    from listed
),

-- The day before the jump may lack quotes.
with_old_chain as (
    select
        jumps.*,
        chain_days.quoted_on as quoted_before,
    from jumps
    asof join chain_days on jumps.underlying = chain_days.underlying and jumps.previous_date >= chain_days.quoted_on
),

-- So may the day itself, or a vendor may still list the old chain at its old prices. The next three are examined.
compared as (
    select
        with_old_chain.*,
        chain_days.quoted_on,
    from with_old_chain
    inner join chain_days
        on with_old_chain.underlying = chain_days.underlying and with_old_chain.date <= chain_days.quoted_on
    qualify row_number() over (partition by with_old_chain.underlying, date order by quoted_on) <= 3
),

closes as (
    select
        underlying,
        date as quoted_on,
        price,
    from priced_days
),

reactions as (
    select
        underlying,
        compared.date,
        quoted_on,
        avg((ask < 0.5 * intrinsic_value(is_call, price, strike))::int) > 0.5 as has_old_prices,
    from compared
    inner join chains using (underlying, quoted_on)
    inner join closes using (underlying, quoted_on)
    where is_call = (price_ratio < 1) and intrinsic_value(is_call, price, strike) > 0.1 * price
    group by underlying, compared.date, quoted_on
),

usual_ratios as (
    select unnest([ratio, 1 / ratio]) as ratio
    from unnest([5 / 4, 4 / 3, 3 / 2, 5 / 3, 5 / 2] || range(2, 21) || range(25, 101, 5)) as forward (ratio)
),

-- Each old strike, divided by each ratio that could explain the jump, beside the strikes of the later day.
divided as (
    select
        compared.underlying,
        compared.date,
        compared.quoted_on,
        ratio,
        abs(ln(price_ratio / ratio)) as own_move,
        old.expiry,
        old.strike,
        old.open_interest,
        old.strike / ratio as new_strike,
    from compared
    inner join usual_ratios on abs(ln(price_ratio / ratio)) < least(ln(1.25), abs(ln(ratio)) / 2)
    inner join listed as old
        on compared.underlying = old.underlying and compared.quoted_before = old.quoted_on
    where old.expiry >= compared.quoted_on
),

-- A split rounds the strike to a cent or, long ago, to an eighth.
reappearing as (
    select
        divided.*,
        bool_or(abs(new.strike - new_strike) <= 0.011 or new.strike = round(8 * new_strike) / 8) as has_reappeared,
        sum(new.open_interest) filter (where abs(new.strike - new_strike) <= 0.0625) as new_open_interest,
        bool_or(new.strike = divided.strike) as is_still_listed,
        new_strike between min(new.strike) - 0.0625 and max(new.strike) + 0.0625 as is_in_range,
        list(new.strike) as new_strikes,
    from divided
    inner join listed as new using (underlying, quoted_on, expiry)
    group by
        underlying, divided.date, quoted_on, ratio, own_move, expiry, divided.strike, divided.open_interest, new_strike
),

by_expiry as (
    select
        underlying,
        date,
        quoted_on,
        ratio,
        own_move,
        list(strike) filter (where has_reappeared) as strikes_found,
        count(*) as old_strikes,
        count_if(has_reappeared) as reappeared,
        count_if(is_in_range) as in_range,
        count_if(is_still_listed) as still_listed,
        sum(open_interest) filter (where has_reappeared) as open_before,
        sum(new_open_interest) filter (where has_reappeared) as open_after,
        min(new_strike) - 0.0625 as lowest,
        max(new_strike) + 0.0625 as highest,
        any_value(new_strikes) as listed_strikes,
    from reappearing
    group by underlying, date, quoted_on, ratio, own_move, expiry
),

by_ratio as (
    select
        underlying,
        date,
        quoted_on,
        ratio,
        own_move,
        list_unique(flatten(list(strikes_found))) as distinct_strikes,
        sum(reappeared) / sum(old_strikes) as of_all,
        sum(reappeared) / sum(in_range) as of_those_in_range,
        sum(reappeared) / sum(len([k for k in listed_strikes if k between lowest and highest])) as of_the_new,
        sum(still_listed) / sum(old_strikes) as still_listed,
        sum(open_after) < 0.5 * sum(open_before) as lost_open_interest,
    from by_expiry
    group by underlying, date, quoted_on, ratio, own_move
),

-- A file of the strikes near the money loses the old ones in a crash too, and may list some at a split's places by
-- chance. So all must reappear, or else all that it could list, with the price close to the ratio. After a rise they
-- lie on the old spacing in any case, and so must be the only ones. Shares are often merged by five or more, with a
-- large move and new series, and hardly ever rise so much.
shown_splits as (
    select distinct
        underlying,
        date,
        quoted_on,
    from by_ratio
    left join reactions using (underlying, date, quoted_on)
    where
        (distinct_strikes >= 2 or (of_all = 1 and abs(ln(ratio)) >= ln(2) and own_move < ln(1.07)))
        and (still_listed < 0.75 or has_old_prices)
        and (of_all >= 0.9 or (of_those_in_range >= 0.8 and (own_move < ln(1.07) or ratio <= 1 / 5)))
        and if(ratio > 1, lost_open_interest is not true, of_the_new >= 0.75 or ratio <= 1 / 5)
),

answers as (
    select
        underlying,
        date,
        min(quoted_on) as shown_on,
        arg_min(shown_splits.quoted_on is not null, quoted_on) as is_split,
    from compared
    left join reactions using (underlying, date, quoted_on)
    left join shown_splits using (underlying, date, quoted_on)
    where shown_splits.quoted_on is not null or has_old_prices is not true
    group by underlying, date
)

select
    underlying,
    date,
    price_ratio,
    knows_splits,
    is_split_ratio(greatest(price_ratio, 1 / price_ratio)) as has_split_ratio,
    shown_on,
    is_split,
from with_old_chain
left join answers using (underlying, date)
