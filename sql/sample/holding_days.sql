-- Grain: one row per position and day with a stock price, from formation to expiry or the period's end.
-- Reads nothing dated after the period's end. Prices are per formation-day share, and strikes are those after any cut.
select * replace (strike - strike_cut as strike)
from holding_prices
inner join held_positions using (formation_date, underlying)
where date <= expiry
