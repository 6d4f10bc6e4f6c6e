-- Grain: one row per row of `month_ends` and standard quote on that day of a stock with a position.
-- Reads only that day. `spot` is the stock's close at formation.
select
    month_ends.formation_date,
    month_ends.months_back,
    quotes.*,
    quotes.expiry - date as days,
    held_stocks.spot,
from standard_quotes as quotes
inner join month_ends using (date)
inner join held_stocks using (formation_date, underlying)
