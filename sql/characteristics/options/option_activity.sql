-- Grain: one row per stock and day with a two-sided quote. Reads that day and the trading day before.
select *
from daily_totals
left join daily_price_impact using (date, underlying)
left join daily_skew using (date, underlying)
left join daily_parity using (date, underlying)
left join daily_borrow_fee using (date, underlying)
