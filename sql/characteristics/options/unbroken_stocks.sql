-- Grain: one row per formation date and security whose option prices compare over the last 23 trading days. They do
-- not across a day with an unknown stock return, such as that of an undeclared split. Reads only those days.
select
    lags.formation_date,
    stock_history.security,
    true as is_unbroken,
from stock_history
inner join lags using (date)
where lags.days_back <= 22
group by lags.formation_date, stock_history.security
having coalesce(max(date) filter (where stock_history.ret is null) = min(date), true)
