-- Grain: one row per formation date and stock with a position. Reads the records that are usable on that date.
select
    formation_date,
    underlying,
    usable_annual.* exclude (
        formation_date, company, datadate, industry, market_value, sale,
        turnover_change, margin_change, investment_growth, tax_to_book,
        income_to_assets, cash_flow_to_assets, research_to_assets, investment_to_assets, advertising_to_assets,
        cash_exceeds_income
    ),
    usable_quarterly.* exclude (formation_date, company, datadate, rdq, debt, quarters, sales_volatility),
    industry_adjusted.* exclude (formation_date, company),
    growth_scores.ms,
    announcements.aeavol,
    announcements.ear,
    default_risk.defrisk,
from held
left join usable_annual using (formation_date, company)
left join usable_quarterly using (formation_date, company)
left join industry_adjusted using (formation_date, company)
left join growth_scores using (formation_date, company)
left join announcements using (formation_date, underlying)
left join default_risk using (formation_date, underlying)
