-- Grain: one row per row of `standard_quotes`, under the number of its chain. Reads only that row.
select
    chains.chain,
    standard_quotes.* exclude (date, underlying, expiry),
from standard_quotes
inner join chains using (date, underlying, expiry)
