-- Grain: one row per formation date and stock with 10 returns in the month. Reads nothing after the formation date.
select
    held_stocks.formation_date,
    held_stocks.underlying,
    sqrt(252) * stddev_samp(ln(1 + stock_history.ret) order by stock_history.date) as rv,
from held_stocks
inner join windows using (formation_date)
inner join stock_history using (security)
where
    windows.months_back = 0
    and stock_history.date between windows.first_day and windows.last_day
    and stock_history.ret > -1
group by held_stocks.formation_date, held_stocks.underlying
having count(*) >= 10
