-- Grain: one row per call and put with the same terms and two-sided quotes on one day. Reads only that day.
-- `sold` and `bought` are the call less the put, at the prices at which that can be sold and bought.
select
    date,
    underlying,
    expiry,
    strike,
    min(bid) filter (where is_call) - max(ask) filter (where not is_call) as sold,
    max(ask) filter (where is_call) - min(bid) filter (where not is_call) as bought,
from incoming_quotes
where is_standard and strike > 0 and expiry - date between 1 and 400 and is_two_sided(bid, ask)
group by date, underlying, expiry, strike
having sold is not null
