-- Grain: one row, for the `closes_agree_with_options` suite.
select
    count(*) as days,
    string_agg(format('{} on {}: {}', underlying, date, rejected), '; ' order by date, underlying) as place,
from candidate
where rejected is not null
