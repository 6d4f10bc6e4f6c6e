-- Grain: one row per contract and day, for a random sample of the candidates in one split. Reads only that split.
select
    date,
    contract_id,
from candidates
where date >= $first_day and date < $last_day
order by hash(contract_id || date::varchar || $seed::varchar), date, contract_id
limit $most_rows
