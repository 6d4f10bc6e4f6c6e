-- Grain: one row per annual record, with the ratios of that year's amounts. Reads nothing dated after that record.
with prepared as (
    select
        *,
        coalesce(dcvt, case when pstk is null then dcpstk when dcpstk > pstk then dcpstk - pstk end) as convertible,
        -- The top federal rate on corporate income.
        case
            when fyear >= 2018 then 0.21
            when fyear >= 1993 then 0.35
            when fyear >= 1988 then 0.34
        end as tax_rate,
    from annual_flows
)

select
    company,
    datadate,
    industry_of(sic) as industry,
    market_value,
    sale,
    currat,
    quick,
    depr,
    saleinv,
    count(*) over (partition by company order by datadate) as age,
    quotient(accruals, average_assets) as acc,
    abs(quotient(accruals, average_assets)) as absacc,
    accruals / if(ib = 0, 0.01, abs(ib)) as pctacc,
    quotient(ceq, market_value) as bm,
    quotient(coalesce(oancf, ib - accruals), market_value) as cfp,
    quotient(dvt, market_value) as dy,
    quotient(ib, market_value) as ep,
    quotient(lt, market_value) as lev,
    quotient(xrd, market_value) as rd_mve,
    quotient(sale, market_value) as sp,
    quotient(market_value + dltt - assets, che) as cashpr,
    quotient(xrd, sale) as rd_sale,
    quotient(fatb + fatl, coalesce(ppegt, ppent)) as realestate,
    quotient(ebit - nopi, ceq + lt - che) as roic,
    quotient(sale, che) as salecash,
    quotient(sale, rect) as salerec,
    quotient(dm, dltt) as secured,
    quotient(che + 0.715 * rect + 0.547 * invt + 0.535 * ppent, assets) as tang,
    passes(convertible != 0 or cshrc != 0) as convind,
    passes(dm != 0) as securedind,
    case
        when sic between 2100 and 2199 or sic between 2080 and 2085 then 1
        when naics in ('7132', '71312', '713210', '71329', '713290', '72112', '721120') then 1
        when sic > 0 or naics is not null then 0
    end as sin,
    case
        when ib <= 0 and (txfo + txfed > 0 or txt > txdi) then 1
        else quotient(coalesce(txfo + txfed, txt - txdi) / tax_rate, ib)
    end as tax_to_book,
    quotient(ni, average_assets) as income_to_assets,
    quotient(coalesce(oancf, ib + dp), average_assets) as cash_flow_to_assets,
    quotient(xrd, average_assets) as research_to_assets,
    quotient(investment, average_assets) as investment_to_assets,
    quotient(xad, average_assets) as advertising_to_assets,
    if(average_assets is null, null, passes(oancf > ni)) as cash_exceeds_income,
from prepared
