-- Grain: one row per annual record with SG&A. Reads nothing dated after that record but the price index that is
-- public six months later, when the record is first used. Past the index's last year, that year's value serves.
with recursive spending as (
    select
        annual_flows.company,
        annual_flows.datadate,
        annual_flows.closing_month,
        annual_flows.average_assets,
        annual_flows.xsga / consumer_prices.cpi as real_sga,
    from annual_flows
    asof join consumer_prices on year(annual_flows.datadate + interval 6 month) > consumer_prices.year
    where annual_flows.xsga is not null
),

-- The stock starts afresh after a year without SG&A, at the level that 10% growth and 15% depreciation imply.
capital as (
    select
        this.company,
        this.closing_month,
        this.real_sga / 0.25 as stock,
    from spending as this
    anti join spending as prev on this.company = prev.company and this.closing_month = prev.closing_month + 12
    union all
    select
        spending.company,
        spending.closing_month,
        0.85 * capital.stock + spending.real_sga as stock,
    from capital
    inner join spending on capital.company = spending.company and capital.closing_month + 12 = spending.closing_month
)

select
    company,
    spending.datadate,
    quotient(capital.stock, spending.average_assets) as orgcap,
from spending
inner join capital using (company, closing_month)
