-- Grain: one row per stock, expiry and day with a quote, from the eve of the month on. Reads only that day.
select distinct
    date,
    underlying,
    expiry,
from quotes
where date >= (select min(days.previous_date) from days)
