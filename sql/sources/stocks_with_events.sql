-- Grain: one row per row of `completed_stocks`, per delisting in the month, and per day with a VIX that the stocks
-- lack. Reads nothing dated after that day.
with delistings as (
    select
        date,
        underlying,
        value as delisting_value,
    from events
    semi join trading_days using (date)
    where event = 'delisting'
),

all_rows as (
    select * from completed_stocks
    anti join delistings using (underlying, date)
    union all by name
    select
        *,
        underlying as security,
        true as in_universe,
    from delistings
    union all by name
    select
        date,
        close,
        'VIX' as underlying,
        false as in_universe,
    from vix
    semi join trading_days using (date)
    anti join completed_stocks on vix.date = completed_stocks.date and is_vix(completed_stocks.underlying)
),

so_far as (
    select
        underlying,
        date,
        list_product(list(if(event = 'split', value, 1)) over stock) as event_factor,
        last_value(new_name ignore nulls) over stock as ticker,
    from events
    window stock as (partition by underlying order by date, event)
    qualify event = max(event) over (partition by underlying, date)
)

select
    all_rows.*,
    coalesce(so_far.event_factor, 1) as event_factor,
    coalesce(so_far.ticker, all_rows.underlying) as ticker,
    coalesce(cuts.value, if($shows_cuts, 0, null)) as strike_cut,
from all_rows
left join events as cuts
    on all_rows.underlying = cuts.underlying and all_rows.date = cuts.date and cuts.event = 'strike_cut'
asof left join so_far on all_rows.underlying = so_far.underlying and all_rows.date >= so_far.date
