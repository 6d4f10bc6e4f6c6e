-- Arithmetic on financial statements and their dates.

create macro quotient(numerator, denominator) as numerator / nullif(denominator, 0);

create macro growth_from(earlier, later) as (later - earlier) / nullif(earlier, 0);

-- A test with an unknown side has failed.
create macro passes(test) as (test is true)::integer;

-- The two-digit SIC. CRSP writes an unknown code as 0.
create macro industry_of(sic) as case when sic > 0 then sic // 100 end;

-- A running number for the month in which a fiscal period ends; lags are taken by it. A period of whole weeks that
-- runs up to 14 days into a month belongs to the month before, as in Compustat.
create macro closing_month(datadate) as 12 * year(datadate - 14) + month(datadate - 14);

-- A running number for Mondays to Fridays. A weekend shares the number of its Friday.
create macro weekday_number(moment) as 5 * ((moment - date '1900-01-01') // 7) + least(isodow(moment), 5);
