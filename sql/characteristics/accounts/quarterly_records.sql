-- Grain: one row per company and closing month, with the amounts that need no other quarter.
-- Reads nothing dated after that record's announcement.
with announced as (
    -- An announcement before the quarter's end is a mistake.
    select * replace (if(rdq >= datadate, rdq, null) as rdq)
    from quarterly_accounts
    where ibq is not null
),

-- A record without an announcement is never used itself. Later quarters may look back at it once its filing is due.
dated as (
    select
        *,
        closing_month(datadate) as closing_month,
        coalesce(rdq, datadate + 90) as published,
    from announced
)

select
    company,
    datadate,
    closing_month,
    rdq,
    published,
    atq,
    ibq,
    ppentq,
    saleq,
    txtq,
    quotient(cheq, atq) as cash,
    dlcq + 0.5 * dlttq as debt,
    abs(prccq) * cshoq as market_value,
    actq - cheq - lctq + dlcq as working_capital,
    coalesce(seqq, ceqq + coalesce(pstkrq, pstkq), atq - ltq) as book_equity,
    if(saleq <= 0, 0.01, saleq) as positive_sales,
from dated
-- Of two records that close in one month, the first to be published stands.
qualify row_number() over (partition by company, closing_month order by published, datadate) = 1
