-- Grain: one row per contract and day on which a pair may start. Reads nothing dated after that day.
-- An index or a fund may have no contract that counts as standard. It is taken if the settings name it.
with funds as (
    select
        underlying,
        date,
    from quotes
    semi join named using (underlying)
    group by underlying, date
    having not bool_or(is_standard)
)

select
    date,
    contract_id,
from quotes
inner join stock_days using (underlying, date)
semi join market_days using (date)
semi join kinds using (is_call)
where
    returns >= 10
    and date < expiry
    and strike > 0
    and bid between 0 and ask
    and ask > 0
    and (underlying in (select named.underlying from named) or not exists (select 1 from named))
    and (is_standard or (underlying, date) in (select (funds.underlying, funds.date) from funds))
