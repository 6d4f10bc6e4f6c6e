-- Grain: one row per date with an implied volatility. Reads only that day.
select
    obs_date,
    count(implied_vol_ref) as labelled_rows,
from iv_panel
group by obs_date
having count(implied_vol_ref) > 0
order by obs_date
