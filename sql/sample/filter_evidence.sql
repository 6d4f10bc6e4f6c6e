-- Grain: one row per contract quoted on a formation date, with all that the filters read. Reads nothing dated after
-- that day.
with recent as (
    select
        periods.formation_date,
        periods.due_date,
        quotes.* exclude (is_standard),
        quotes.is_standard and (stocks.in_universe is not false or quotes.is_index is true) as is_standard,
        if(stocks.rejected = 'quotes', null, stocks.close) as spot,
        stocks.ticker,
    from quotes
    inner join periods
        on quotes.date between periods.formation_date - greatest(7, $volume_days) and periods.formation_date
    left join stocks on quotes.underlying = stocks.underlying and quotes.date = stocks.date
),

-- An empty cell is a day without trades, unless every cell is empty.
with_volumes as (
    select distinct formation_date
    from recent
    where volume is not null
),

history as (
    select
        formation_date,
        contract_id,
        coalesce(sum(volume) filter (where date > formation_date - $volume_days and volume > 0), 0) as week_volume,
        arg_max({ 'bid': bid, 'ask': ask, 'spot': spot, 'delta': if(iv >= 0.01, delta, null) }, date)
        filter (where date between formation_date - 7 and formation_date - 1 and spot is not null) as previous,
    from recent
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
)

select
    recent.* exclude (date, due_date),
    case
        when has_volume is not false and formation_date in (select with_volumes.formation_date from with_volumes)
            then history.week_volume
    end as week_volume,
    declared.declared_ex_date,
    history.previous['bid'] as previous_bid,
    history.previous['ask'] as previous_ask,
    history.previous['spot'] as previous_spot,
    history.previous['delta'] as previous_delta,
from recent
inner join history using (formation_date, contract_id)
left join declared using (formation_date, underlying)
where recent.date = recent.formation_date
