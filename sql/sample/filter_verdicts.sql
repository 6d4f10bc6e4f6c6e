-- Grain: one row per contract quoted on a formation date. Reads nothing dated after that day.
with last_week as (
    select
        periods.formation_date,
        periods.due_date,
        quotes.* exclude (is_standard),
        quotes.is_standard and stocks.in_universe is not false as is_standard,
        stocks.close as spot,
    from quotes
    inner join periods on quotes.date between periods.formation_date - 7 and periods.formation_date
    left join stocks on quotes.underlying = stocks.underlying and quotes.date = stocks.date
),

history as (
    select
        formation_date,
        contract_id,
        coalesce(sum(volume) filter (where date > formation_date - 7 and volume > 0), 0) as week_volume,
        arg_max({ 'bid': bid, 'ask': ask, 'spot': spot }, date)
        filter (where date < formation_date and spot is not null) as previous,
    from last_week
    group by formation_date, contract_id
),

declared as (
    select
        periods.formation_date,
        dividends.underlying,
        min(dividends.ex_date) as declared_ex_date,
    from dividends
    inner join periods
        on
            dividends.known_date <= periods.formation_date
            and dividends.ex_date between periods.formation_date + 1 and periods.due_date
    where dividends.kind != 'spinoff'
    group by periods.formation_date, dividends.underlying
),

candidates as (
    select
        last_week.*,
        history.week_volume,
        declared.declared_ex_date,
        history.previous['bid'] as previous_bid,
        history.previous['ask'] as previous_ask,
        history.previous['spot'] as previous_spot,
        (exact(last_week.bid) + exact(last_week.ask)) * 0.5 as mid,
    from last_week
    inner join history using (formation_date, contract_id)
    left join declared using (formation_date, underlying)
    where last_week.date = last_week.formation_date
),

-- A contract stays only if the test is true, so a missing input drops it.
judged_alone as (
    select
        *,
        case
            when is_standard is not true then 'nonstandard'
            when (delta is not null and iv >= 0.01) is not true then 'greeks'
            when declared_ex_date is not null then 'dividend'
            when week_volume = 0 then 'volume'
            when (bid > 0 and ask > bid and mid >= 0.125 and 2 * (exact(ask) - exact(bid)) <= mid) is not true
                then 'quote'
            when is_frozen_quote(bid, ask, delta, previous_bid, previous_ask, spot - previous_spot) then 'frozen'
            when (
                mid between intrinsic_value(is_call, exact(spot), exact(strike)) and exact(if(is_call, spot, strike))
            ) is not true then 'bounds'
            when (is_monthly and expiry - formation_date >= 14) is not true then 'expiry'
        end as first_failure,
    from candidates
),

beside_neighbours as (
    select
        *,
        lag(mid) over (
            partition by formation_date, underlying, expiry, is_call, first_failure
            order by strike, contract_id
        ) as lower_strike_mid,
    from judged_alone
)

select
    * exclude (date, due_date, mid, first_failure, lower_strike_mid),
    if(first_failure is null, lower_strike_mid, null) as lower_strike_mid,
    case
        when first_failure is not null then first_failure
        when if(is_call, mid > lower_strike_mid, mid < lower_strike_mid) then 'monotonicity'
        when round(abs(delta * spot - mid) - 0.1 * mid, 9) < 0 then 'capital'
    end as dropped_by,
from beside_neighbours
