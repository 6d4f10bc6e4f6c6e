-- What the formulas of the vendors' layouts call.

-- An option's symbol is its root, the expiry as yymmdd, C or P, and the strike in eight digits.
create temp macro as_symbol(cell, field) as
case
    when regexp_full_match(as_text(cell), '(?i).+\d{6}[CP]\d{8}') then upper(as_text(cell))
    else blank_or_unreadable(cell, field)
end;

create temp macro symbol_expiry(symbol) as try_strptime(symbol[-15:-10], '%y%m%d');

create temp macro symbol_is_call(symbol) as symbol[-9] = 'C';

create temp macro symbol_strike(symbol) as right(symbol, 8)::int / 1000;

-- The usual spelling comes first, for speed. The variable `symbol` is a pattern for every spelling.
create temp macro root_in_symbol(symbol) as
case
    when regexp_matches(symbol, '^[A-Z]+\d? *\d{6}[CP]\d{8}$') then rtrim(left(symbol, -15))
    when length(symbol) > 8 then nullif(upper(regexp_extract(symbol, getvariable('symbol'), 1)), '')
end;

-- A column of roots may hold whole symbols instead.
create temp macro as_root(cell, field) as coalesce(root_in_symbol(cell), as_text(cell));

-- A column of symbols may hold the bare root instead, or one of the five-letter symbols that were used until 2010.
create temp macro symbol_root(symbol) as
coalesce(root_in_symbol(symbol), case when length(symbol) <= 6 then upper(symbol) end);

-- A digit after the root marks an adjusted or a mini contract.
create temp macro symbol_ticker(symbol) as rtrim(symbol_root(symbol), '0123456789');

create temp macro contract_size(word) as
case upper(word) when 'REGULAR' then 100 when 'MINI' then 10 else try_cast(word as double) end;

create temp macro nse_name(symbol, expiry, strike, side) as
upper(symbol || strftime(expiry, '%y%b') || rtrim(rtrim(printf('%.2f', strike), '0'), '.') || side);

-- An exchange's code for a kind of instrument.
create temp macro as_code(cell, field) as
if(regexp_matches(trimmed(cell), '[^\w$#&-]'), unreadable(field, cell), upper(trimmed(cell)));

-- NSE describes a day's actions in words: "Interim Dividend - Rs 8 Per Share/Special Dividend - Re 0.50 Per Share".
create temp macro nse_payments(purpose) as
regexp_extract_all(
    purpose,
    '(?:(?:special|spl)[a-z. ]*?)?(?:dividend|\bdiv|special|spl|final|interim)'
    || '(?:[\pZ\p{Pd}.:(@₹]|of|rs|re|inr|per|share)*\d[\d,]*(?:\.\d+)?'
);

-- An old dividend may be a percentage of a face value, which may have changed since.
create temp macro as_payout(cell, field) as
case
    when regexp_matches(lower(cell), '(dividend|\bdiv\b)[^/&]*%') then unreadable(field, cell)
    when regexp_matches(lower(cell), 'dividend[^/&]*\br[se][. ]*\d') and nse_payments(lower(cell)) = []
        then unreadable(field, cell)
    else lower(cell)
end;

create temp macro nse_dividend(purpose, is_special) as
case
    when regexp_matches(purpose, 'dividend|\bdiv\b') then round(list_sum([
        replace(regexp_extract(payment, '\d.*'), ',', '')::double
        for payment in nse_payments(purpose) if starts_with(payment, 'sp') = is_special
    ]), 6)
end;

create temp macro midpoint(bid, ask) as case when bid > 0 and ask > 0 then round((bid + ask) / 2, 6) end;

create temp macro french(percent) as nullif(percent, -999);

create temp macro without_letter_code(cell) as if(regexp_full_match(cell, '\s*\.?[A-Z]\s*'), '', cell);

-- CRSP's codes for a missing return lie below -1.
create temp macro crsp_return(ret) as case when ret >= -1 then ret end;

-- Of CRSP's four digits, the first is 1 for a dividend and 5 for a split; a third of 7 marks a special dividend.
-- Those from 6000 on are notices, which pay as little as a projection does.
create temp macro crsp_distribution(code) as
case
    when code like '1_7%' then 'special'
    when code like '1%' then 'regular'
    when code like '5%' then 'split'
    when code[1] in ('2', '3', '4') then 'spinoff'
    when code[1] in ('6', '7') then 'projection'
end;

create temp macro is_whole_cents(price) as abs(price - round(price, 2)) < 0.0015;
