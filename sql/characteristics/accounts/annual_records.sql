-- Grain: one row per company and closing month, with the amounts that need no other year.
-- Reads nothing dated after that record.
with complete as (
    select
        * replace (coalesce(fyear, year(datadate - interval 5 month)) as fyear),
        annual_accounts.at as assets,
        closing_month(datadate) as closing_month,
        csho * abs(prcc_f) as market_value,
        coalesce(act, che + rect + invt) as current_assets,
        coalesce(lct, ap) as current_liabilities,
    from annual_accounts
    where annual_accounts.at is not null and prcc_f is not null and ni is not null
    -- Of two records that close in one month, the first stands.
    qualify row_number() over (partition by company, closing_month(datadate) order by datadate) = 1
)

select
    *,
    quotient(current_assets, current_liabilities) as currat,
    quotient(current_assets - invt, current_liabilities) as quick,
    quotient(dp, ppent) as depr,
    quotient(sale, invt) as saleinv,
    act - che - lct + dlc + txp as working_capital,
    ppent + intan + ao - lo as long_term_assets,
    rect + invt + aco - ap - lco as short_term_assets,
from complete
