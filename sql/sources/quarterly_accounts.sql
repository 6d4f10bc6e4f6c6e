-- Grain: one row per company and quarter. A change of fiscal year lists a quarter under both calendars. The row
-- that was announced first stands, and of two announced together the later fiscal quarter.
select *
from incoming_quarterly
qualify row_number() over (partition by company, datadate order by rdq asc, fyearq desc, fqtr desc) = 1
