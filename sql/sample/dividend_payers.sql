-- Grain: one row per position whose stock paid cash in the period, declared in time or not. Reads nothing after the
-- period's end.
select distinct held_positions.position
from held_positions
inner join periods using (formation_date)
inner join dividends using (underlying)
where dividends.ex_date between periods.formation_date + 1 and periods.end_date and dividends.kind != 'spinoff'
