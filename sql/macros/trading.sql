-- What a hedged option takes and earns: capital, interest, gains and trading costs. Prices are per share.

-- The money tied up in the option and its hedge: the denominator of every return.
create macro hedged_capital(delta, spot, option_value) as abs(delta * spot - option_value);

-- Paid on the money tied up until the next hedge day.
create macro interest(option_value, delta, spot, rate, calendar_days) as
calendar_days * rate / 365 * (option_value - delta * spot);

-- An aggregate over one position's days in the ledger: equation 11 of Bali, Beckmeyer, Moerke and Weigert, with
-- interest for the true number of days. It is summed in date order, so that it does not depend on the threads.
create macro hedged_gain(day, exit_reason, held_value, option_value, hedge, spot, stock_change, rate, calendar_days) as
arg_max(option_value, day) - arg_min(held_value, day) - coalesce(
    sum(hedge * stock_change + interest(option_value, hedge, spot, rate, calendar_days) order by day)
    filter (where exit_reason is null),
    0
);

-- Option prices hold the fee for borrowing the stock. That shows as a gain to whoever must be short of it, and this
-- takes it out: `long_fee` is paid if the option is bought, and `short_fee` if it is sold.
create macro after_fees(ret, long_fee, short_fee) as ret - long_fee + short_fee;

-- The fee that is still to come off a forecast. Those of `tradable` have had `known_fee` taken out. The side that
-- borrows the stock has then paid that much, and the other side earns that much less, since it is not paid for lending.
create macro fee_to_pay(model, forecast, long_fee, short_fee, known_fee) as
if(forecast > 0, long_fee, short_fee)
- if(model in ('tradable', 't_gbr', 't_ffn'), if(forecast > 0, known_fee, -known_fee), 0);

-- The one cost function. `option_cost` and `hedge_cost` are what the full quoted spreads would take, `share` is the
-- part of them that is paid, and `fee` is for borrowing the stock.
create macro trading_cost(share, option_cost, hedge_cost, fee) as share * (option_cost + hedge_cost) + fee;
