-- Grain: one row per formation date and stock with a position. Reads nothing after that date.
with at_formation as (
    select
        held_stocks.formation_date,
        held_stocks.underlying,
        activity.open_interest as toi,
        activity.dollar_open_interest / nullif(stock_history.shares * stock_history.close, 0) as demand_pressure,
    from held_stocks
    left join option_activity as activity
        on held_stocks.underlying = activity.underlying and held_stocks.formation_date = activity.date
    left join stock_history
        on held_stocks.security = stock_history.security and held_stocks.formation_date = stock_history.date
)

select
    *,
    if(so > 0, ln(so), null) as lso,
    if(dso > 0, ln(dso), null) as ldso,
from at_formation
left join month_of_activity using (formation_date, underlying)
left join volatility_spreads using (formation_date, underlying)
left join call_put_spread using (formation_date, underlying)
left join term_slope using (formation_date, underlying)
left join borrowing_costs using (formation_date, underlying)
