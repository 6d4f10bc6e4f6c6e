-- Grain: one row per position that `model_forecasts` has, best first. Reads only the formation date. A position is
-- bought if its forecast is positive and else sold. Margins and shares are for one contract.
-- Forecasts that are all equal rank nothing: they have no deciles, and are listed only by what their costs leave.
with ranked as (
    select
        formation_date,
        model_forecasts.model,
        row_number() over (order by forecast desc, contract_id desc) as rank,
        count(*) over () > 1 and min(forecast) over () = max(forecast) over () as is_constant,
        if(is_constant, null, ntile(10) over (order by forecast, contract_id)) as decile,
        positions.underlying,
        contract_id,
        positions.expiry,
        positions.is_call,
        positions.strike,
        positions.bid,
        positions.ask,
        positions.delta,
        model_forecasts.forecast,
        if(forecast > 0, 1, -1) as side,
        trading_cost(
            $effective_spread, option_cost, hedge_cost, fee_to_pay(model, forecast, long_fee, short_fee, known_fee)
        ) as expected_cost,
        abs(forecast) - expected_cost as net_forecast,
        -positions.contract_size * side * positions.delta as hedge_shares,
        positions.contract_size * if(side = 1, long_margin, short_margin) as margin,
        side * positions.vega * (positions.contract_size / 100) as vega,
        positions.open_interest,
        floor(round($open_interest_share * usable_count(positions.open_interest), 6))::bigint as max_contracts,
        coalesce(positions.open_interest, 0) >= $min_open_interest
        and coalesce(round((ask - bid) / mid, 9), $option_spread) <= $max_spread
        and if($by_net, net_forecast > 0, not is_constant) as is_eligible,
        if($by_net, net_forecast, abs(forecast)) as merit,
        positions.ticker,
        positions.mid,
        positions.contract_size,
    from model_forecasts
    inner join positions using (formation_date, contract_id)
    inner join expected_costs using (formation_date, contract_id)
),

spread_over_stocks as (
    select *
    from ranked
    where is_eligible
    qualify row_number() over (partition by side, underlying order by merit desc, rank asc) <= $per_stock
),

listed as (
    select
        contract_id,
        underlying,
        vega,
        if(side = 1, 'long', 'short') as list,
        row_number() over (partition by side order by merit desc, rank asc) as place,
    from spread_over_stocks
    qualify place <= $top
),

stock_totals as (
    select
        underlying,
        exact_sum(vega) as stock_vega,
    from listed
    group by underlying
)

select
    ranked.* exclude (is_constant, is_eligible, merit, ticker, mid, contract_size),
    listed.list,
    listed.place,
    stock_totals.stock_vega,
    coalesce(ranked.ticker, underlying) as ticker,
    ranked.mid,
    ranked.contract_size,
from ranked
left join listed using (contract_id, underlying)
left join stock_totals using (underlying)
order by rank
