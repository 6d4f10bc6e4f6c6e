-- The exchange's rules for a contract. Prices are dollars per share.

create macro shares_per_contract() as 100;

-- Cboe's minimum for a customer's option, plus half the value of the hedge, with no offset between the two.
create macro long_margin(mid, delta, spot, formation_date, expiry) as
mid * if(expiry > formation_date + interval 9 month, 0.75, 1) + 0.5 * abs(delta) * spot;

create macro short_margin(mid, delta, spot, is_call, strike, deduct_proceeds) as
if(deduct_proceeds, 0, mid)
+ greatest(0.2 * spot - intrinsic_value(not is_call, spot, strike), 0.1 * if(is_call, spot, strike))
+ 0.5 * abs(delta) * spot;
