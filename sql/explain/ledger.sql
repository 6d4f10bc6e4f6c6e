-- Grain: one row per hedge day of the one position in `held_days`. The gains are those up to the next row.
with gains as (
    select
        *,
        lead(option_value) over (order by date) - option_value as option_gain,
        if(exit_reason is null, -delta * stock_change, null) as hedge_gain,
        if(exit_reason is null, -interest(option_value, delta, spot, rate, calendar_days), null) as interest_gain,
    from held_days
)

select
    date,
    coalesce(exit_reason, '') as exit_reason,
    if(is_filled, 'lacking', '') as quote,
    spot,
    option_value,
    if(gains.exit_reason is null, delta, null) as hedge,
    option_gain,
    hedge_gain,
    interest_gain,
    sum(option_gain + hedge_gain + interest_gain) over (order by date) as total_gain,
from gains
order by date
