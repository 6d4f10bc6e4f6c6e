-- Grain: one row, for the `splits_are_declared` suite.
select
    count(*) as splits,
    string_agg(format('{} on {}, by about {:.3g}', underlying, date, price_ratio), '; ' order by date, underlying)
        as place,
from candidate
