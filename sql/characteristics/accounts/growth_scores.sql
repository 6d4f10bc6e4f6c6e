-- Grain: one row per formation date and company with an industry: Mohanram's score.
-- Reads the records that are usable on that date.
select
    formation_date,
    company,
    case
        when quarters > 1
            then
                cash_exceeds_income
                + passes(income_to_assets > median(income_to_assets) over peers)
                + passes(cash_flow_to_assets > median(cash_flow_to_assets) over peers)
                + passes(research_to_assets > median(research_to_assets) over peers)
                + passes(investment_to_assets > median(investment_to_assets) over peers)
                + passes(advertising_to_assets > median(advertising_to_assets) over peers)
                + passes(roavol < median(roavol) over peers)
                + passes(sales_volatility < median(sales_volatility) over peers)
    end as ms,
from usable_annual
left join usable_quarterly using (formation_date, company)
where industry is not null
window peers as (partition by formation_date, industry)
