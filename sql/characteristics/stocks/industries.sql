-- Grain: one row per formation date and security that is listed on it and has an industry.
-- Reads the 13 months that end on that date, and the annual records that are usable on it.
with listed as (
    select
        annual_spans.formation_date,
        stock_history.security,
        stock_history.company,
        stock_history.in_universe,
        industry_of(stock_history.sic) as listed_industry,
    from stock_history
    inner join annual_spans on stock_history.date = annual_spans.formation_date
),

classified as (
    select
        formation_date,
        security,
        coalesce(listed.listed_industry, usable_annual.industry) as industry,
        coalesce(usable_annual.industry, listed.listed_industry) as peer_group,
        if(listed.in_universe, in_units(momentum.mom12m), null) as units,
    from listed
    left join usable_annual using (formation_date, company)
    left join momentum using (formation_date, security)
)

select
    formation_date,
    security,
    industry,
    from_units(sum(units) over peers) / count(units) over peers as indmom,
from classified
where peer_group is not null
window peers as (partition by formation_date, peer_group)
