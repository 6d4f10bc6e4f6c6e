-- Grain: one row per contract, day and horizon, for a random sample of one split. Both days lie in that split.
-- Only `future_spot` and `future_bid` are read after `date`.
with dated as (
    select
        *,
        day_number + horizon as future_number,
    from usable_quotes
    semi join starts using (date, contract_id)
    cross join horizons
)

select
    dated.date,
    dated.horizon,
    later.date as future_date,
    dated.underlying,
    dated.contract_id,
    dated.expiry,
    dated.is_call,
    dated.strike,
    dated.spot,
    dated.bid,
    dated.ask,
    dated.volume,
    dated.open_interest,
    dated.rv_21,
    dated.rv_42,
    dated.rv_63,
    market_days.vix,
    market_days.rate,
    market_days.rate_3m,
    market_days.rate_1y,
    (later.date - dated.date) / 365 as years_ahead,
    (dated.expiry - later.date) / 365 as years_left,
    later.spot as future_spot,
    later.bid as future_bid,
from dated
inner join usable_quotes as later
    on
        dated.contract_id = later.contract_id
        and dated.future_number = later.day_number
        and dated.underlying = later.underlying
        and dated.era = later.era
        and dated.strike = later.strike
        and dated.expiry = later.expiry
inner join market_days on dated.date = market_days.date
order by
    hash(dated.contract_id || dated.date::varchar || dated.horizon::varchar || $seed::varchar),
    dated.date,
    dated.contract_id,
    dated.horizon
limit $most_rows
