-- Grain: one row per position. Reads only that row. A buyer pays the option in full. A seller posts the loss if the
-- stock moves against the option and volatility rises, and a share of the stock's price. The hedge has its own margin,
-- with no offset. Amounts are per share, and a sale's is what it takes beyond its proceeds.
with scenarios as (
    select
        *,
        if(is_call, 1, -1) as side,
        (expiry - formation_date) / 365 as years,
        -- Six standard deviations over two days, if that is more than the market's least move.
        spot * (1 + side * least(greatest($price_scan, 6 * iv * sqrt(2 / 252)), 0.99)) as moved_spot,
        iv + greatest($volatility_scan, iv / 4) as raised_iv,
    from positions
),

distances as (
    select
        *,
        black_scholes_d1(spot, strike, years, 0, iv) as d1,
        black_scholes_d1(moved_spot, strike, years, 0, raised_iv) as moved_d1,
    from scenarios
)

select
    formation_date,
    contract_id,
    mid + $hedge_margin * abs(delta) * spot as long_margin,
    black_scholes_value(side, moved_spot, strike, years, 0, raised_iv, moved_d1)
    - black_scholes_value(side, spot, strike, years, 0, iv, d1)
    + ($exposure_margin + $hedge_margin * abs(delta)) * spot as short_margin,
from distances
