-- Grain: one row per source row that is a usual statement. Reads only that row.
select
    * exclude (company, indfmt, datafmt, consol, popsrc, currency, known_date),
    zero_padded(raw_quarterly.company, getvariable('company_width')) as company,
from raw_quarterly
where is_usual_statement(indfmt, datafmt, consol, popsrc, currency)
