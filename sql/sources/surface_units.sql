-- Grain: one row for the month, with the medians that show a wrong unit.
select
    median(incoming_surface.iv) as iv,
    median(incoming_surface.strike / stocks.close) as strike,
from incoming_surface
inner join stocks using (date, underlying)
where abs(incoming_surface.delta) = 50 and stocks.close > 0
