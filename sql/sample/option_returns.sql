-- Grain: one row per position whose holding period has ended. Reads nothing dated after that end.
-- Equations 11 and 12 of Bali, Beckmeyer, Moerke and Weigert, with interest for the true number of days.
with legs as (
    select
        position,
        max(date) as exit_date,
        max(exit_reason) as exit_reason,
        count_if(is_filled) as filled_days,
        arg_max(option_value, date) - arg_min(held_value, date) as option_gain,
        abs(arg_min(delta * spot - held_value, date)) as capital,
        -- Summed in date order, so that the result does not depend on the number of threads.
        sum(delta * stock_change + interest(option_value, delta, spot, rate, calendar_days) order by date)
        filter (where exit_reason is null) as hedge_and_interest,
    from ledger
    group by position
)

select
    formation_date,
    underlying,
    contract_id,
    expiry,
    is_call,
    strike,
    exit_date,
    exit_reason,
    filled_days,
    option_gain - coalesce(hedge_and_interest, 0) as gain,
    (option_gain - coalesce(hedge_and_interest, 0)) / capital as ret,
from legs
inner join held_positions using (position)
