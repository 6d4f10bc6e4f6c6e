-- The usual spellings, for speed. Where `is_usual_<kind>` holds, `usual_<kind>` gives what `as_<kind>` would.
-- DuckDB does not repeat for the value what it has computed for the test.

-- From ! to ~ run the visible characters of ASCII.
create temp macro is_usual_text(cell) as cell between '!' and '~' and cell[-1] between '!' and '~';

create temp macro usual_text(cell) as cell;

create temp macro is_usual_id(cell) as is_usual_text(cell) and not (ends_with(cell, '0') and contains(cell, '.'));

create temp macro usual_id(cell) as cell;

create temp macro is_usual_number(cell) as try_cast(cell as double) is not null;

create temp macro usual_number(cell) as known_number(try_cast(cell as double));

create temp macro is_usual_count(cell) as
trunc(try_cast(cell as double)) = try_cast(cell as double) and abs(try_cast(cell as double)) <= 1e15;

create temp macro usual_count(cell) as try_cast(cell as double)::bigint;

create temp macro usual_date(cell) as if(is_iso_date(cell), try_cast(cell as date), formatted_date(cell));

create temp macro is_usual_date(cell) as is_recent(usual_date(cell));

create temp macro is_usual_side(cell) as lower(cell) in ('c', 'p', 'call', 'put', 'true', 'false', 'ce', 'pe');

create temp macro usual_side(cell) as lower(cell) in ('c', 'call', 'true', 'ce');
