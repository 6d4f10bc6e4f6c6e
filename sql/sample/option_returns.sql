-- Grain: one row per position whose holding period has ended. Reads nothing dated after that end.
with legs as (
    select
        any_value(formation_date) as formation_date,
        any_value(contract_id) as contract_id,
        max(date) as exit_date,
        max(exit_reason) as exit_reason,
        count_if(is_filled) as filled_days,
        arg_min(hedged_capital(delta, spot, held_value), date) as capital,
        hedged_gain(
            date, held_days.exit_reason, held_value, option_value, delta, spot, stock_change, rate, calendar_days
        ) as gain,
    from held_days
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
    gain,
    gain / capital as ret,
from legs
inner join positions using (formation_date, contract_id)
