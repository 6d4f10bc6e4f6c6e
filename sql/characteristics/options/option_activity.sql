-- Grain: one row per stock and day with a two-sided quote. Reads only that day.
with two_sided as (
    select
        date,
        underlying,
        contract_id,
        is_call,
        greatest(coalesce(volume, 0), 0) as volume,
        (exact(bid) + exact(ask)) * 0.5 as mid,
        exact(ask) - exact(bid) as spread,
    from quotes
    where ask > bid and bid > 0
)

-- Sums of doubles are ordered and the rest are exact, so that no result depends on the number of threads.
select
    date,
    underlying,
    sum(volume) as volume,
    coalesce(sum(volume) filter (where not is_call), 0) as put_volume,
    sum(volume * mid) as premium,
    count_if(volume > 0) as options_traded,
    sum(volume * spread / mid order by contract_id) filter (where volume > 0) / nullif(sum(volume), 0) as spread,
from two_sided
group by date, underlying
