-- Grain: one row per model and pair of deciles. Contracts age, so what is followed is each stock's bucket, by the
-- decile that holds most of its contracts; of two that hold as many, the lower.
with counted as (
    select
        formation_date,
        model,
        underlying,
        bucket,
        decile,
        count(*) as contracts,
    from portfolio_members
    inner join contract_characteristics using (formation_date, contract_id)
    where bucket is not null
    group by formation_date, model, underlying, bucket, decile
),

modes as (
    select *
    from counted
    qualify row_number() over (
        partition by formation_date, model, underlying, bucket order by contracts desc, decile asc
    ) = 1
),

moves as (
    select
        model,
        decile,
        lead(decile) over stock_bucket as next_decile,
    from modes
    left join successive_periods using (formation_date)
    window stock_bucket as (partition by model, underlying, bucket order by formation_date)
    qualify lead(formation_date) over stock_bucket = next_date
)

select
    model,
    decile,
    next_decile,
    count(*) as buckets,
    count(*) / sum(count(*)) over (partition by model, decile) as share,
from moves
group by model, decile, next_decile
