-- Grain: one row per split, with the shares that one share has become since the day before it. It reads later
-- splits, to take back what a vendor took from them in a file that does not list its own.
select
    underlying,
    date,
    list_product(list(value) over (partition by underlying order by date desc)) as later_shares,
from events
where event = 'split'
