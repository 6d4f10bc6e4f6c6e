-- Parsers for numbers. The reader first gives each cell a decimal point.

-- A spreadsheet may add a dollar sign, and commas, spaces or apostrophes between thousands.
create temp macro without_decoration(cell) as
regexp_replace(replace(cell, chr(8722), '-'), '[$''\s\x{a0}\x{202f}\x{2019}]', '', 'g');

create temp macro formatted_number(cell) as
case
    when regexp_full_match(cell, '[-+$\s\pZ\x{2212}]*(\d*|[1-9]\d{0,2}([,''\pZ\x{2019}]\d{3})+)(\.\d*)?[$\s\pZ]*')
        then try_cast(replace(without_decoration(cell), ',', '') as double)
end;

-- 1.234,5 has points between thousands. 3.9 has not, and is a cell that the spreadsheet left as text.
create temp macro from_decimal_comma(cell) as
case
    when not contains(cell, '.') or regexp_full_match(cell, '\D*[1-9]\d{0,2}(\.\d{3})+(,\d*)?\D*')
        then translate(cell, ',.', '.')
    else cell
end;

-- Where the file has not shown its decimal mark, 1,234 and 1.234 could each be read in two ways.
create temp macro from_either_mark(cell) as
case
    when regexp_full_match(cell, '[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*') then 'either ' || trim(cell)
    when regexp_matches(cell, ',\d{3}[,.]') then cell
    else from_decimal_comma(cell)
end;

-- -99.99 is OptionMetrics' code for a missing value.
create temp macro known_number(number) as case when number != -99.99 and isfinite(number) then number end;

create temp macro as_number(cell, field) as
case
    when is_usual_number(cell) then usual_number(cell)
    when trim(cell::varchar) != '' then list_transform(
        [cell::varchar], lambda text: coalesce(formatted_number(text), blank_or_unreadable(text, field))
    )[1]
end;

create temp macro as_count(cell, field) as
list_transform(
    [as_number(cell, field)], lambda n: if(n % 1 != 0 or abs(n) > 1e15, unreadable(field, cell), n::bigint)
)[1];

-- New shares for one old share, as a number or like 3:2. Vendors write 0 or 1 on a day without a split.
create temp macro ratio_part(cell, part) as
nullif(try_cast(regexp_extract(lower(cell), '^\s*([\d.]+)[\s-]*(?::|/|for)[\s-]*([\d.]+)\s*$', part) as double), 0);

create temp macro as_ratio(cell, field) as
case
    when try_cast(cell as double) < 0 then unreadable(field, cell)
    else nullif(coalesce(ratio_part(cell, 1) / ratio_part(cell, 2), as_number(cell, field)), 0)
end;
