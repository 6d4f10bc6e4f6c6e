-- The mean delta-hedged return of the stock's positions over the eleven months before the last one.
-- Every period counts equally, and at least eight of the months must have one.
-- months: 13
-- group: Past Prices
-- citation: after Heston, Jones, Khorram, Li and Mo, Option Momentum (2023)
with periods as (
    select
        option_returns.underlying,
        windows.months_back,
        avg(option_returns.ret) as ret,
    from option_returns
    inner join windows on option_returns.formation_date between windows.first_day and windows.last_day
    -- What was formed 2 to 12 months back was held 1 to 11 months back.
    where windows.months_back >= 2
    group by option_returns.underlying, windows.months_back, option_returns.formation_date
)

select
    underlying,
    avg(ret) as option_momentum,
from periods
group by underlying
having count(distinct months_back) >= 8
