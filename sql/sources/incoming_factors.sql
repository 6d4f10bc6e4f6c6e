-- Grain: one row per value on a source row that is dated on a trading day. Reads only that row.
with listed as (
    select
        file,
        date,
        unnest(['mktrf', 'smb', 'hml', 'umd', 'rmw', 'cma', 'rf']) as factor,
        unnest([mktrf, smb, hml, umd, rmw, cma, rf]) as value,
    from raw_factors
    semi join trading_days using (date)
)

select *
from listed
where value is not null
