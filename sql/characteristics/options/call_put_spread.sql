-- Grain: one row per formation date and stock with an open, near-the-money option. Reads only that date.
select
    formation_date,
    underlying,
    avg(iv order by iv) filter (where is_call) - avg(iv order by iv) filter (where not is_call) as civpiv,
from month_end_quotes
where months_back = 0 and is_near_the_money(strike, spot) and days between 30 and 91 and weight > 0
group by formation_date, underlying
