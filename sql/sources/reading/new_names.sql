-- Grain: one row per stock and day from `$first_day` on which its contracts went on under another name. Reads that day
-- and the data's previous one.
with data_days as (
    select
        date,
        lag(date) over (order by date) as previous_date,
    from raw_quotes
    group by date
),

spans as (
    select
        underlying,
        min(date) as first_date,
        max(date) as last_date,
    from raw_quotes
    group by underlying
),

first_rows as (
    select
        raw_quotes.*,
        data_days.previous_date,
        count(*) over (partition by raw_quotes.underlying) as contracts,
    from raw_quotes
    semi join spans on raw_quotes.underlying = spans.underlying and raw_quotes.date = spans.first_date
    inner join data_days using (date)
    where date >= $first_day and data_days.previous_date is not null
),

last_rows as (
    select raw_quotes.*
    from raw_quotes
    semi join spans on raw_quotes.underlying = spans.underlying and raw_quotes.date = spans.last_date
)

select
    first_rows.date,
    last_rows.underlying,
    first_rows.underlying as new_name,
from first_rows
inner join last_rows using (lasting_id, expiry, is_call, strike)
where last_rows.date = first_rows.previous_date
group by first_rows.date, last_rows.underlying, first_rows.underlying, first_rows.contracts
having 2 * count(*) > first_rows.contracts
