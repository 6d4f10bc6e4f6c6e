-- Grain: one row per position formed in `periods`. Reads only the formation date. The option's spread is expected to
-- be paid again unless it expires, and the stock's three times in all. A price without quotes has the assumed spread.
with terms as (
    select
        positions.*,
        periods.due_date,
        stock_spreads.stock_spread,
        coalesce(borrow_fees.fee, 0) as stock_fee,
        greatest(borrow_fees.fee, $borrow_fee) as fee,
        hedged_capital(delta, spot, mid) as capital,
        (least(expiry, periods.due_date) - formation_date) / 365 as years,
    from positions
    inner join periods using (formation_date)
    left join stock_spreads
        on positions.underlying = stock_spreads.underlying and positions.formation_date = stock_spreads.date
    left join borrow_fees on positions.underlying = borrow_fees.underlying and formation_date = borrow_fees.date
)

select
    formation_date,
    contract_id,
    capital,
    margins.long_margin,
    if($deduct_proceeds, 0, mid) + margins.short_margin as short_margin,
    abs(delta) * spot / mid as leverage,
    coalesce(ask - bid, $option_spread * mid) / 2 * if(expiry > due_date, 2, 1) / capital as option_cost,
    3 * coalesce(stock_spread, $stock_spread) / 2 * abs(delta) * spot / capital as hedge_cost,
    fee * years * greatest(delta, 0) * spot / capital as long_fee,
    fee * years * greatest(-delta, 0) * spot / capital as short_fee,
    stock_spread is not null as has_stock_spread,
    stock_fee * years * delta * spot / capital as known_fee,
from terms
inner join margins using (formation_date, contract_id)
