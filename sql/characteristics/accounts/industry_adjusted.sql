-- Grain: one row per formation date and company with an industry. Reads the records that are usable on that date.
with industries as (
    select
        formation_date,
        industry,
        avg(bm order by company) as bm,
        avg(cfp order by company) as cfp,
        avg(hire order by company) as hire,
        avg(market_value order by company) as market_value,
        avg(turnover_change order by company) as turnover_change,
        avg(margin_change order by company) as margin_change,
        avg(investment_growth order by company) as investment_growth,
        avg(tax_to_book order by company) as tax_to_book,
        sum(sale order by company) as sales,
        sum(sale * sale order by company) as squared_sales,
    from usable_annual
    group by formation_date, industry
)

select
    formation_date,
    own.company,
    own.bm - industries.bm as bm_ia,
    own.cfp - industries.cfp as cfp_ia,
    own.hire - industries.hire as chempia,
    own.market_value - industries.market_value as mve_ia,
    own.turnover_change - industries.turnover_change as chatoia,
    own.margin_change - industries.margin_change as chpmia,
    own.investment_growth - industries.investment_growth as pchcapx_ia,
    own.tax_to_book - industries.tax_to_book as tb,
    quotient(industries.squared_sales, industries.sales * industries.sales) as herf,
from usable_annual as own
inner join industries using (formation_date, industry)
