-- What the characteristics from option quotes share, and the choices that they make where the paper is silent.

-- `price` is that of a trade, in a source without quotes. It is rounded to six places, so that equal mids are equal
-- doubles. That is far quicker than decimals.
create macro quote_mid(bid, ask, price) as round(coalesce(bid + ask, 2 * price) * 5e5) / 1e6;

create macro is_two_sided(bid, ask) as ask > bid and bid > 0;

create macro is_priced(bid, ask, price) as coalesce(is_two_sided(bid, ask), price > 0);

create macro usable_iv(iv) as case when iv >= 0.01 then iv end;

-- Some vendors write a negative number for a count that they lack.
create macro usable_count(contracts) as case when contracts >= 0 then contracts end;

create macro is_near_the_money(strike, spot) as strike between spot * exp(-0.1) and spot * exp(0.1);

-- Rounded, so that a strike at exactly 95% of the stock price falls on that limit.
create macro strike_ratio(strike, spot) as round(strike / spot, 9);

-- A moment or a regression over one month needs ten daily values.
create macro given_ten_days(days, statistic) as case when days >= 10 then statistic end;

-- A sum in whole multiples of 2^-60. It does not depend on the order of the rows, and needs no sort.
create macro fixed_point_sum(x) as sum(try_cast(x * pow(2, 60) as hugeint))::double / pow(2, 60);

-- The sum of `amount` per share over contracts of any size, in hundreds of shares.
create macro per_hundred_sum(amount, contract_size) as fixed_point_sum(amount * (contract_size / 100));

-- Buckets are numbered 1 to 10. `low` and `high` are the strikes with a standardized moneyness of -1 and 1.
create macro bucket_number(days, is_call, strike, low, high) as
if(days <= 90, 0, 5) + case
    when strike < low then if(is_call, 2, 5)
    when strike > high then if(is_call, 4, 3)
    when strike >= low then 1
end;

create macro bucket_name(number) as
if(number <= 5, 'short_term_', 'long_term_')
|| ['atm', 'itm_call', 'itm_put', 'otm_call', 'otm_put'][(number - 1) % 5 + 1];

create macro floored_log(x) as case when x > 1e-5 then ln(x) when x is not null then ln(1e-5) end;
