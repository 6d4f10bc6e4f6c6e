-- Grain: one row per held position and row of `ways`. Reads nothing after the period's end. All the ways are
-- measured on the formation day's capital, so that they hold the same number of contracts.
with terms as (
    select
        held_days.position,
        formation_date,
        contract_id,
        filter_verdicts.previous_delta,
        hedged_capital(held_days.delta, held_days.spot, held_days.held_value) as capital,
    from held_days
    inner join filter_verdicts using (formation_date, contract_id)
    semi join periods using (formation_date)
    where held_days.date = formation_date
),

days as materialized (
    select
        held_days.* exclude (formation_date, underlying, contract_id, half_spread, exit_mid, is_filled),
        coalesce(stock_spreads.stock_spread, $stock_spread) / 2 * held_days.spot as stock_half_spread,
        greatest(borrow_fees.fee, $borrow_fee) as fee,
        -- A price without quotes has the assumed spread.
        last_value(
            coalesce(held_days.half_spread, if(is_usable, $option_spread / 2 * held_value, null)) ignore nulls
        ) over holding as half_spread,
        coalesce(lag(held_days.delta) over holding, terms.previous_delta, held_days.delta) as previous_delta,
        bool_or(date > terms.formation_date and is_usable and exit_reason is null) over holding as has_entered_late,
    from held_days
    inner join terms using (position)
    left join stock_spreads using (underlying, date)
    left join borrow_fees using (underlying, date)
    window holding as (partition by position order by date)
),

hedged as (
    select
        days.* exclude (delta),
        ways.execution,
        case
            when exit_reason is not null then 0
            when execution = 'lagged_hedge' then previous_delta
            else delta
        end as hedge,
    from days
    cross join ways
    where execution != 'late_entry' or has_entered_late
),

traded as (
    select
        *,
        abs(hedge - lag(hedge, 1, 0) over (partition by position, execution order by date)) as shares_traded,
        if(exit_reason is null, calendar_days / 365, 0) as years,
    from hedged
),

totals as (
    select
        position,
        execution,
        hedged_gain(
            date, exit_reason, held_value, option_value, hedge, spot, stock_change, rate, calendar_days
        ) as gain,
        arg_min(half_spread, date)
        + arg_max(if(exit_reason in ('expiry', 'delisted'), 0, half_spread), date) as option_spreads,
        exact_sum(shares_traded * stock_half_spread) as stock_spreads,
        exact_sum(fee * years * greatest(hedge, 0) * spot) as long_fee,
        exact_sum(fee * years * greatest(-hedge, 0) * spot) as short_fee,
    from traded
    group by position, execution
)

-- A position with no usable quote between formation and exit is never entered late, and earns and costs nothing.
select
    formation_date,
    contract_id,
    ways.execution,
    totals.gain is not null as is_entered,
    coalesce(totals.gain, 0) / capital as ret,
    coalesce(totals.option_spreads, 0) / capital as option_cost,
    coalesce(totals.stock_spreads, 0) / capital as hedge_cost,
    coalesce(totals.long_fee, 0) / capital as long_fee,
    coalesce(totals.short_fee, 0) / capital as short_fee,
from terms
cross join ways
left join totals using (position, execution)
