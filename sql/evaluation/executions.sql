-- Grain: one row per held position and way of trading it. Reads nothing after the period's end. All three ways are
-- measured on the formation day's capital, so that they hold the same number of contracts.
with terms as (
    select
        held_positions.position,
        formation_date,
        contract_id,
        held_positions.underlying,
        filter_verdicts.previous_delta,
        abs(filter_verdicts.delta * filter_verdicts.spot - quote_mid(bid, ask)) as capital,
    from held_positions
    inner join filter_verdicts using (formation_date, contract_id)
),

days as materialized (
    select
        ledger.*,
        coalesce(stock_spreads.stock_spread, $stock_spread) / 2 * ledger.spot as stock_half_spread,
        last_value(holding_quotes.half_spread ignore nulls) over holding as half_spread,
        coalesce(lag(ledger.delta) over holding, terms.previous_delta, ledger.delta) as previous_delta,
        bool_or(date > terms.formation_date and holding_quotes.value is not null and exit_reason is null)
            over holding as has_entered_late,
    from ledger
    inner join terms using (position)
    left join holding_quotes using (position, date)
    left join stock_spreads using (underlying, date)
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
    cross join (values ('plain'), ('late_entry'), ('lagged_hedge')) as ways (execution)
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
        arg_max(option_value, date) - arg_min(held_value, date) - exact_sum(
            if(exit_reason is null, hedge * stock_change + interest(option_value, hedge, spot, rate, calendar_days), 0)
        ) as gain,
        arg_min(half_spread, date)
        + arg_max(if(exit_reason in ('expiry', 'delisted'), 0, half_spread), date) as option_spreads,
        exact_sum(shares_traded * stock_half_spread) as stock_spreads,
        exact_sum(years * greatest(hedge, 0) * spot) as borrowed_if_long,
        exact_sum(years * greatest(-hedge, 0) * spot) as borrowed_if_short,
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
    $borrow_fee * coalesce(totals.borrowed_if_long, 0) / capital as long_fee,
    $borrow_fee * coalesce(totals.borrowed_if_short, 0) / capital as short_fee,
from terms
cross join (values ('plain'), ('late_entry'), ('lagged_hedge')) as ways (execution)
left join totals using (position, execution)
