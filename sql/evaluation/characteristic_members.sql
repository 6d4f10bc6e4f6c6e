-- Grain: one row per characteristic, direction and position in its lowest or highest tenth on the formation date.
-- Equal values stay together, so a leg may hold more; a characteristic whose two legs would overlap has none.
with tested as (
    select * exclude (underlying, bucket)
    from characteristics
    semi join outcomes using (formation_date, contract_id)
),

stacked as (
    select *
    from tested
    unpivot (characteristic_value for characteristic_name in (columns(* exclude (formation_date, contract_id))))
),

limits as (
    select
        formation_date,
        characteristic_name,
        quantile_disc(characteristic_value, 0.1) as low,
        -quantile_disc(-characteristic_value, 0.1) as high,
    from stacked
    group by formation_date, characteristic_name
    having count(*) >= 10
)

select
    outcomes.*,
    0::double as forecast,
    { 'formation_date': formation_date, 'characteristic': characteristic_name, 'direction': direction } as cell,
    if((characteristic_value >= high) = (directions.direction = 1), 10, 1) as quantile,
from stacked
inner join limits using (formation_date, characteristic_name)
inner join outcomes using (formation_date, contract_id)
cross join (values (1), (-1)) as directions (direction)
where low < high and (characteristic_value <= low or characteristic_value >= high)
