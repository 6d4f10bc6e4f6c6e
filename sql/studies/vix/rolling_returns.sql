-- Grain: one row per day and tenor: the return to that day's close of the two contracts that made the tenor a trading
-- day earlier, which is the paper's equation 3. Reads nothing later.
with held as (
    select
        vix_curve.date as bought,
        tomorrow.date,
        tenor,
        left_expiry,
        right_expiry,
        -- An expired contract cannot be held, and none is sold short to extrapolate.
        if(left_expiry > vix_curve.date, least(weight, 1), 0) as left_share,
    from vix_curve
    inner join exchange_days as today using (date)
    inner join exchange_days as tomorrow on today.position + 1 = tomorrow.position
),

legs as (
    select
        held.*,
        unnest([left_expiry, right_expiry]) as expiry,
        unnest([left_share, 1 - left_share]) as share,
    from held
)

select
    legs.date,
    legs.tenor,
    sum(share * sold.settle) / sum(share * paid.settle) - 1 as ret,
from legs
inner join vix_settlements as paid on legs.bought = paid.date and legs.expiry = paid.expiry
left join vix_settlements as sold on legs.date = sold.date and legs.expiry = sold.expiry
where share > 0
group by legs.date, legs.tenor
having count(sold.settle) = count(*)
