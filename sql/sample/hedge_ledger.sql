-- Grain: one row per position and hedge day, from formation to exit. Reads nothing after the period's end.
-- Prices are per formation-day share.
with quoted as (
    select
        holding_days.*,
        intrinsic_value(holding_days.is_call, holding_days.spot, holding_days.strike) as intrinsic,
        (holding_days.expiry - holding_days.date) / 365 as years,
        if(quotes.is_usable, quotes.mid * holding_days.shares, null) as quoted_value,
        if(quotes.is_usable and quotes.has_greeks, quotes.delta, null) as quoted_delta,
        last_value(if(quotes.is_usable and quotes.has_greeks, quotes.iv, null) ignore nulls) over contract as last_iv,
        lead(quotes.has_other_strike) over contract as next_has_other_strike,
    from holding_days
    left join holding_quotes as quotes using (formation_date, contract_id, date)
    window contract as (partition by holding_days.formation_date, holding_days.contract_id order by holding_days.date)
),

distances as (
    select
        *,
        if(is_call, 1, -1) as side,
        if(quoted_delta is null, black_scholes_d1(spot, strike, years, rate, last_iv), null) as d1,
    from quoted
),

probabilities as (
    select
        *,
        side * normal_cdf(side * d1) as model_delta,
        side * normal_cdf(side * (d1 - last_iv * sqrt(years))) * exp(-rate * years) as model_borrowing,
    from distances
),

valued as (
    select
        *,
        coalesce(quoted_value, greatest(spot * model_delta - strike * model_borrowing, intrinsic)) as held_value,
        coalesce(quoted_delta, model_delta) as delta,
    from probabilities
),

-- The first reason that applies ends the position. Where the data lacks the expiry day, a close up to five
-- calendar days earlier stands in; after a longer silence the stock counts as gone.
with_reasons as (
    select
        *,
        case
            when is_delisting then 'delisted'
            when date = expiry or (next_date > expiry and expiry - date <= 5) then 'expiry'
            when date = end_date then 'period_end'
            when next_date is null or next_date > expiry then 'vanished'
            -- New terms make up for a special dividend, so it is no reason to exercise.
            when next_changes_terms or next_has_other_strike then 'adjusted'
            when
                is_call and date > formation_date and intrinsic > 0 and next_dividend > 0
                and round(next_dividend - (held_value - intrinsic), 9) > 0
                then 'exercise'
        end as exit_reason,
    from valued
)

select
    formation_date,
    underlying,
    contract_id,
    expiry,
    is_call,
    strike,
    date,
    exit_reason,
    spot,
    rate,
    delta,
    next_date - date as calendar_days,
    next_spot + next_dividend - spot as stock_change,
    case
        when exit_reason in ('expiry', 'delisted') then intrinsic
        when exit_reason = 'exercise' then greatest(held_value, intrinsic)
        else held_value
    end as option_value,
    case
        when exit_reason is null then quoted_delta is null
        else exit_reason not in ('expiry', 'delisted') and quoted_value is null
    end as is_filled,
from with_reasons
qualify date <= min(if(exit_reason is not null, date, null)) over (partition by formation_date, contract_id)
