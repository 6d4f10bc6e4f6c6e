-- Grain: one row per row of a stock file that has a distribution. Reads only that row.
-- What a merger pays is in the delisting value. Beside a dividend source a payment is known only on its ex-date, by
-- when that source has had its say.
select
    file,
    underlying,
    date as ex_date,
    dividend as amount,
    dividend_kind as kind,
    has_latest_name,
    is_split_adjusted,
    true as is_carried,
    false as is_from_strikes,
    if(getvariable('has_dividend_source'), null, dividend_declared) as declare_date,
from raw_stocks
where
    (dividend > 0 or dividend_kind = 'spinoff')
    and (coalesce(delisting_value, delisting_return) is null or coalesce(dividend_kind, 'regular') = 'regular')
    -- A return from the last price includes all that was paid.
    and (delisting_return is null or delisting_value is not null or close != 0)
