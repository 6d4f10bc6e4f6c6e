-- Grain: one row per period with portfolios.
with formed as (
    select distinct formation_date
    from portfolio_members
)

select
    formation_date,
    lead(formation_date) over (order by formation_date) as next_date,
from formed
