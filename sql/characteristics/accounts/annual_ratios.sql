-- Grain: one row per annual record. Reads nothing dated after that record.
select *
from annual_levels
left join annual_changes using (company, datadate)
left join organization_capital using (company, datadate)
