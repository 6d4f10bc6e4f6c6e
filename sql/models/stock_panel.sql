-- Grain: one row per stock and period that ended in the year.
select stock_features.*
from stock_features
semi join periods using (formation_date)
