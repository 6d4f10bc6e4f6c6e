-- Grain: one row per followed security and calendar day with a price or a return. Reads nothing after that day.
select
    stock_history.*,
    calendar.day_number,
    calendar.friday,
from stock_history
inner join calendar using (date)
semi join followed using (security)
where stock_history.close is not null or stock_history.ret is not null
