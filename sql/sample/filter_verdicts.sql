-- Grain: one row per row of `filter_evidence`. Reads nothing dated after the formation date.
with candidates as (
    select
        *,
        exact_mid(bid, ask, price) as mid,
        has_spread is false and price is null as lacks_trade,
    from filter_evidence
),

-- A contract stays only if the test is true, so a missing input drops it.
judged_alone as (
    select
        *,
        case
            when is_standard is not true then 'nonstandard'
            when lacks_trade then 'volume'
            when (delta is not null and iv >= $min_iv) is not true then 'greeks'
            when declared_ex_date is not null then 'dividend'
            when coalesce(week_volume, usable_count(open_interest)) = 0 then 'volume'
            when (
                is_priced(bid, ask, price) and mid >= exact($min_mid)
                and (price > 0 or exact(ask) - exact(bid) <= exact($max_spread)::decimal(19, 6) * mid)
            ) is not true then 'quote'
            when $drop_frozen and is_frozen_quote(bid, ask, delta, previous_bid, previous_ask, spot - previous_spot)
                then 'frozen'
            when (
                mid between intrinsic_value(is_call, exact(spot), exact(strike)) and exact(if(is_call, spot, strike))
            ) is not true then 'bounds'
            when (is_monthly and expiry - formation_date >= $min_days) is not true then 'expiry'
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
    * exclude (mid, lacks_trade, first_failure, lower_strike_mid),
    if(first_failure is null, lower_strike_mid, null) as lower_strike_mid,
    case
        when first_failure is not null then first_failure
        when if(is_call, mid > lower_strike_mid, mid < lower_strike_mid) then 'monotonicity'
        when round(hedged_capital(delta, spot, mid) - greatest($min_capital * mid, 1e-6), 9) < 0 then 'capital'
    end as dropped_by,
from beside_neighbours
