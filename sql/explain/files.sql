-- Grain: one row per source and file with rows about the contract in `verdict`, up to `last_day`.
with found as (
    select
        'quotes' as source,
        file,
        date,
    from raw_quotes
    inner join verdict using (underlying, is_call)
    where
        -- A listed expiry may be the Saturday or the holiday after the last trading day.
        coalesce(
            raw_quotes.contract_id = verdict.contract_id,
            raw_quotes.strike = verdict.strike and raw_quotes.expiry - verdict.expiry between 0 and 2
        )
        and date >= formation_date
    union all
    select
        'stocks' as source,
        file,
        date,
    from raw_stocks
    inner join verdict using (underlying)
    where date >= formation_date
    union all
    select
        'dividends' as source,
        file,
        ex_date as date,
    from raw_dividends
    inner join verdict using (underlying)
    where ex_date > formation_date
    union all
    select
        'rates' as source,
        file,
        date,
    from raw_rates
    cross join verdict
    where date >= formation_date
)

select
    source,
    file,
    min(date) as first_date,
    max(date) as last_date,
    count(*) as row_count,
from found
where date <= $last_day or (source = 'dividends' and date <= $due_date)
group by source, file
order by source, first_date, file
