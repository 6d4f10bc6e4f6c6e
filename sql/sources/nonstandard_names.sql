-- Grain: one row per day and name in `underlying` that is an index's, or the root of adjusted contracts. Reads only
-- that day. Such a root ends in a digit. A ticker may do so too, so a name is taken for a root only on a day on which
-- the name without its digit is quoted.
with names as (
    select distinct
        date,
        underlying,
    from listed_chains
)

select
    names.date,
    names.underlying,
from names
left join names as stems on names.date = stems.date and names.underlying[:-2] = stems.underlying
where
    (stems.underlying is not null and regexp_matches(names.underlying, '^\D+\d$'))
    or is_sp500(names.underlying)
    or is_vix(names.underlying)
    or left(names.underlying, 1) in ('^', '$', '_')
    or upper(names.underlying) in (
        'DJX', 'NDX', 'NDXP', 'OEX', 'RUT', 'RUTW', 'SPX', 'SPXW', 'VIX', 'VIXW', 'XEO', 'XSP'
    )
