-- Grain: one row per source row that a characteristic reads. Reads only that row.
select
    file,
    date,
    underlying,
    days,
    iv,
    strike,
    round(if(is_call is false, -abs(raw_surface.delta), raw_surface.delta))::int as delta,
from raw_surface
semi join trading_days using (date)
where
    iv > 0
    and days > 0
    and (
        round(abs(raw_surface.delta)) = 50
        or (abs(raw_surface.delta) between 1 and 50 and date in (select periods.formation_date from periods))
    )
