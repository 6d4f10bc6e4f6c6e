-- Grain: one row per period and stock that paid cash in it, declared in time or not. Reads nothing after the period's
-- end.
select distinct
    periods.formation_date,
    dividends.underlying,
from periods
inner join dividends on dividends.ex_date between periods.formation_date + 1 and periods.end_date
where dividends.kind != 'spinoff'
