-- Grain: one row per call and put with the same strike and expiry in `month_end_quotes`. Reads only their day.
select
    formation_date,
    months_back,
    underlying,
    days,
    strike,
    calls.spot,
    calls.iv as call_iv,
    puts.iv as put_iv,
    calls.mid - puts.mid as call_less_put,
    calls.weight + puts.weight as weight,
from month_end_quotes as calls
inner join month_end_quotes as puts using (formation_date, months_back, underlying, days, strike)
where calls.is_call and not puts.is_call
