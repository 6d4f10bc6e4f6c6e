-- Grain: one row per position. The star, joined.
select *
from contract_characteristics
left join underlying_characteristics using (formation_date, underlying)
left join stock_characteristics using (formation_date, underlying)
