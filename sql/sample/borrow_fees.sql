-- Grain: one row per stock and day of the month that has a fee. Reads nothing dated after that day.
-- One day's implied fee is mostly noise in the quotes, so the median of a month's stands for it.
with stock_days as (
    select
        date,
        underlying,
    from stocks
),

given as (
    select
        stock_days.*,
        greatest(incoming_fees.fee, 0) as fee,
    from stock_days
    asof join incoming_fees
        on stock_days.underlying = incoming_fees.underlying and stock_days.date >= incoming_fees.date
    where stock_days.date - incoming_fees.date <= $lasts_days
),

implied as (
    select
        stock_days.date,
        stock_days.underlying,
        greatest(median(activity.implied_fee), 0) as fee,
    from stock_days
    anti join given using (date, underlying)
    inner join option_activity as activity
        on
            stock_days.underlying = activity.underlying
            and activity.date between stock_days.date - 27 and stock_days.date
    where $implied_fees
    group by stock_days.date, stock_days.underlying
    having count(activity.implied_fee) >= 3
)

select
    *,
    false as is_implied,
from given
union all
select
    *,
    true as is_implied,
from implied
