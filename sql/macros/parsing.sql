-- Parsers for the cells of a source file. A blank cell is null. Any other cell that does not parse stops the
-- scan, with the field and the value as JSON for the reader to explain.

create macro unreadable(field, cell) as
error(json_object('field', field, 'value', left(cell::varchar, 80))::varchar);

create macro as_text(cell, field := null) as nullif(trim(cell, ' ' || chr(9) || chr(160)), '');

create macro blank_or_unreadable(cell, field) as
case
    when coalesce(lower(as_text(cell::varchar)), '') in (
        '', '.', '-', '--', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', 'none', '<na>'
    ) then null
    else unreadable(field, cell)
end;

-- Exports write the id 109820 as 109820.0.
create macro as_id(cell, field) as
case
    when cell like '%.%' then regexp_replace(as_text(cell), '^(\d+)\.0+$', '\1')
    else as_text(cell)
end;

-- -99.99 is OptionMetrics' code for a missing value.
create macro as_number(cell, field) as
case
    when try_cast(cell as double) = -99.99 or not isfinite(try_cast(cell as double)) then null
    when try_cast(cell as double) is not null then try_cast(cell as double)
    else blank_or_unreadable(cell, field)
end;

create macro as_count(cell, field) as
case
    when as_number(cell, field) % 1 != 0 or abs(as_number(cell, field)) > 1e15 then unreadable(field, cell)
    else as_number(cell, field)::bigint
end;

-- A two-digit year would otherwise be read as a date in the first century.
create macro is_recent(moment) as year(moment) between 1900 and 2200;

create macro spelled_date(cell) as
try_strptime(
    cell,
    [
        '%Y%m%d', '%Y.%m.%d', '%d.%m.%Y',
        '%d%b%Y', '%d-%b-%y', '%d-%b-%Y', '%d %b %Y', '%d %B %Y', '%b %d, %Y', '%B %d, %Y'
    ]
);

-- 01/02/2024 is in none of these forms: it needs the user's date_format. A failed attempt is slow, so the ISO form
-- comes first, and then date_format, whose default is OptionMetrics' 20240102.
create macro as_date(cell, field) as
case
    when cell like '____-__-__%' and is_recent(try_cast(cell as date)) then cell::date
    when is_recent(try_strptime(cell, getvariable('date_format'))) then strptime(cell, getvariable('date_format'))::date
    when is_recent(try_cast(cell as date)) then cell::date
    when is_recent(spelled_date(as_id(cell, field))) then spelled_date(as_id(cell, field))::date
    else blank_or_unreadable(cell, field)
end;

-- The ends of a link. An export writes B for "since before our records" and E or 9999 for "still active".
create macro as_open_date(cell, field) as
case when ltrim(as_text(cell), '.') in ('B', 'E') or cell like '%9999%' then null else as_date(cell, field) end;

create macro as_side(cell, field) as
case
    when lower(as_text(cell)) in ('c', 'call', 'calls', 'true') then true
    when lower(as_text(cell)) in ('p', 'put', 'puts', 'false') then false
    else blank_or_unreadable(cell, field)
end;

-- The digits are OptionMetrics' distr_type. Its 0, unclassified, is treated with the caution of a special.
create macro as_distribution(cell, field) as
case
    when lower(as_id(cell, field)) in ('1', '4', 'regular') then 'regular'
    when lower(as_id(cell, field)) in ('0', '5', 'special') then 'special'
    when lower(as_id(cell, field)) in ('6', '7', '8', '9', 'spinoff') then 'spinoff'
    when lower(as_id(cell, field)) in ('2', '3', 'split') then 'split'
    when as_text(cell) = '%' then 'projection'
    else blank_or_unreadable(cell, field)
end;

-- A declaration that lies years before the ex-date is a vendor's placeholder for none.
create macro known_date(declare_date, ex_date, notice_months) as
case
    when declare_date >= ex_date - to_months(2 * notice_months)
        then greatest(least(declare_date, ex_date), (ex_date - to_months(notice_months))::date)
    else ex_date
end;

create macro is_paid(cancel_flag, kind, amount) as
coalesce(cancel_flag, '0') = '0'
and coalesce(kind, '') not in ('split', 'projection')
and coalesce(amount > 0 or kind = 'spinoff', false);

create macro name_files(files) as array_to_string(list_sort(list_distinct(files)), ' and ');

-- A spreadsheet drops the leading zeros of an identifier.
create macro zero_padded(id, width) as case when length(id) < width then lpad(id, width, '0') else id end;

create macro short_cusip(cusip) as left(upper(zero_padded(cusip, 8)), 8);

-- Consolidated, standard, industrial-format, domestic statements in dollars, as far as the file says.
create macro is_usual_statement(indfmt, datafmt, consol, popsrc, currency) as
coalesce(upper(indfmt), 'INDL') = 'INDL'
and coalesce(upper(datafmt), 'STD') = 'STD'
and coalesce(upper(consol), 'C') = 'C'
and coalesce(upper(popsrc), 'D') = 'D'
and coalesce(upper(currency), 'USD') = 'USD';
