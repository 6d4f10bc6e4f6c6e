-- Grain: one row per period that is followed by one with portfolios.
select
    formation_date,
    end_date as next_date,
from periods
where end_date in (select portfolio_members.formation_date from portfolio_members)
