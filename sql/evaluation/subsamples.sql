-- Grain: one row per position whose tested period ended in the month. Earnings and news are those of the holding
-- period, so they describe it afterwards; all else was known at formation. Null where a source cannot tell.
with sized as (
    select
        date as formation_date,
        security,
        row_number() over (partition by date order by close * shares desc, security asc) as size_rank,
    from stock_history
    where date in (select periods.formation_date from periods) and in_universe and close * shares > 0
),

tested as (
    select
        formation_date,
        periods.end_date,
        held.underlying,
        held.security,
        held.company,
    from held
    inner join periods using (formation_date)
),

-- A company that has announced nothing for four months is missing from the source.
announcements as (
    select
        formation_date,
        underlying,
        max(rdq) > formation_date as has_earnings,
    from tested
    inner join quarterly_accounts using (company)
    where rdq between end_date - 122 and end_date
    group by formation_date, underlying
),

in_the_news as (
    select distinct
        formation_date,
        underlying,
        true as has_news,
    from tested
    inner join news using (underlying)
    where news.date between formation_date + 1 and end_date
),

stock_labels as (
    select
        formation_date,
        underlying,
        case when size_rank <= $largest_stocks then 'largest' when size_rank > 0 then 'others' end as size,
        case when has_earnings then 'with' when not has_earnings then 'without' end as earnings,
        case
            when has_news then 'with'
            when count(has_news) over (partition by formation_date) > 0 then 'without'
        end as news,
    from tested
    left join sized using (formation_date, security)
    left join announcements using (formation_date, underlying)
    left join in_the_news using (formation_date, underlying)
)

select
    formation_date,
    contract_id,
    if(contract_characteristics."C" = 1, 'calls', 'puts') as side,  -- noqa: RF06
    contract_characteristics.bucket,
    stock_labels.size,
    stock_labels.earnings,
    stock_labels.news,
    indices.stock_frictions::varchar as stock_frictions,
    indices.option_frictions::varchar as option_frictions,
    indices.mispricing::varchar as mispricing,
from indices
inner join contract_characteristics using (formation_date, underlying, contract_id)
inner join stock_labels using (formation_date, underlying)
