-- Parsers for the cells of a source file: `as_<kind>(cell, field)` for each kind of field. A blank cell is null. Any
-- other cell that does not parse stops the scan, with the field and the value as JSON for the reader to explain.

create temp macro trimmed(cell) as trim(cell, ' ' || chr(9) || chr(10) || chr(26) || chr(160) || chr(8203));

create temp macro as_text(cell, field := null) as nullif(trimmed(cell), '');

create temp macro is_blank(cell) as coalesce(trimmed(cell), '') = '';

create temp macro starts_with_digit(cell) as cell >= '0' and cell < ':';

create temp macro are_named(cells, names) as
list_transform(cells, lambda cell: lower(trim(cell, ' ' || chr(160) || chr(65279)))) = names;

-- A footer such as "Downloaded from ... as of ...". Its first cell has three words or a label with a colon, and the
-- others are empty. A comma in the sentence may also have made a line that is too short.
create temp macro is_note(first_cell, other_cells, last_cell) as
regexp_matches(first_cell, '^\s*(?:[#©]|\pL[\pL ]*: |\(\d+ rows)|(?:\b\pL{2,}\b.*){3}')
and not regexp_matches(first_cell, '[,;|\t]\S')
and (is_blank(other_cells) or (last_cell is null and starts_with(other_cells, ' ')));

-- For a line with more or fewer fields than the header.
create temp macro blank_or_misshapen(cells) as
case
    when is_blank(array_to_string(cells, '')) then false
    else error(
        json_object('cells', apply(list_filter(cells, lambda c: c is not null), lambda c: left(c, 200)))::varchar
    )
end;

-- What R, pandas, SAS and spreadsheets write for a missing text. A required name keeps it: NA is also a ticker.
create temp macro unless_missing(cell) as
case when cell not in ('.', 'NA', 'N/A', '#N/A', 'NaN', 'nan', 'NULL', 'null', 'None', '<NA>') then cell end;

create temp macro blank_or_unreadable(cell, field) as
case
    when coalesce(lower(trimmed(cell::varchar)), '') in (
        '', '.', '-', '--', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', 'none', '<na>'
    ) then null
    else unreadable(field, cell)
end;

-- Exports write the id 109820 as 109820.0.
create temp macro as_id(cell, field) as
case
    when cell like '%.%' then regexp_replace(as_text(cell), '^(\d+)\.0+$', '\1')
    else as_text(cell)
end;

-- In India a second letter says whether the option is European or American.
create temp macro as_side(cell, field) as
case
    when lower(as_text(cell)) in ('c', 'call', 'calls', 'true', 'ce', 'ca') then true
    when lower(as_text(cell)) in ('p', 'put', 'puts', 'false', 'pe', 'pa') then false
    else blank_or_unreadable(cell, field)
end;

-- The digits are OptionMetrics' distr_type. Its 0, unclassified, is treated with the caution of a special.
create temp macro as_distribution(cell, field) as
case
    when lower(as_id(cell, field)) in ('1', '4', 'regular') then 'regular'
    when lower(as_id(cell, field)) in ('0', '5', 'special') then 'special'
    when lower(as_id(cell, field)) in ('6', '7', '8', '9', 'spinoff') then 'spinoff'
    when lower(as_id(cell, field)) in ('2', '3', 'split') then 'split'
    when as_text(cell) = '%' then 'projection'
    else blank_or_unreadable(cell, field)
end;
