-- What holding a hedged option takes: interest, margin and trading costs. Prices are dollars per share.

-- Paid on the money tied up until the next hedge day.
create macro interest(option_value, delta, spot, rate, calendar_days) as
calendar_days * rate / 365 * (option_value - delta * spot);

-- Cboe's minimum for a customer's option, plus half the value of the hedge, with no offset between the two.
create macro long_margin(mid, delta, spot, formation_date, expiry) as
mid * if(expiry > formation_date + interval 9 month, 0.75, 1) + 0.5 * abs(delta) * spot;

create macro short_margin(mid, delta, spot, is_call, strike, deduct_proceeds) as
if(deduct_proceeds, 0, mid)
+ greatest(0.2 * spot - intrinsic_value(not is_call, spot, strike), 0.1 * if(is_call, spot, strike))
+ 0.5 * abs(delta) * spot;

-- The one cost function. `option_cost` and `hedge_cost` are what the full quoted spreads would take, `share` is the
-- part of them that is paid, and `fee` is for borrowing the stock.
create macro trading_cost(share, option_cost, hedge_cost, fee) as share * (option_cost + hedge_cost) + fee;
