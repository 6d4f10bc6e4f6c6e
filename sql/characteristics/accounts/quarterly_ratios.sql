-- Grain: one row per announced quarterly record. Reads only the records that were published by its announcement.
-- A run is a company's unbroken chain of quarters, each three months after the last and published no earlier.
-- Within one, the row before is the quarter before.
with runs as (
    select
        *,
        max(closing_month) filter (where not has_previous) over same_cycle as run_start,
        max(closing_month) filter (where has_grown is not true) over same_cycle as growth_start,
    from quarterly_changes
    window same_cycle as (partition by company, closing_month % 3 order by closing_month)
),

histories as (
    select
        *,
        (closing_month - run_start) // 3 + 1 as quarters,
        avg(quotient(plant_change, saleq) order by closing_month) over previous_3 as usual_investment,
        avg(plant_change order by closing_month) over previous_3 as usual_plant_change,
        stddev_samp(roaq order by closing_month) over last_16 as sd_roaq,
        stddev_samp(accruals order by closing_month) over last_16 as sd_accruals,
        stddev_samp(cash_flow order by closing_month) over last_16 as sd_cash_flow,
        stddev_samp(rsup order by closing_month) over last_15 as sd_rsup,
    from runs
    window
        previous_3 as (partition by company, run_start order by closing_month rows between 3 preceding and 1 preceding),
        last_15 as (partition by company, run_start order by closing_month rows 14 preceding),
        last_16 as (partition by company, run_start order by closing_month rows 15 preceding)
)

select
    company,
    datadate,
    rdq,
    cash,
    chtx,
    roaq,
    roeq,
    rsup,
    debt,
    quarters,
    if(has_previous, least((closing_month - growth_start) // 3, 8), null) as nincr,
    case
        when quarters < 5 then null
        when saleq <= 0 then (plant_change - usual_plant_change) / 0.01
        else plant_change / saleq - usual_investment
    end as cinvest,
    if(quarters >= 17, sd_roaq, null) as roavol,
    if(quarters >= 17, sd_accruals, null) as stdacc,
    if(quarters >= 17, sd_cash_flow, null) as stdcf,
    if(quarters >= 17, sd_rsup, null) as sales_volatility,
from histories
where rdq is not null
