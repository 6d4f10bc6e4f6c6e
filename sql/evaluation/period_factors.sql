-- Grain: one row per period that ended in the month. Reads nothing after its end. A factor that lacks any of the
-- period's trading days, which `rates` lists, is null.
with option_market as (
    select
        formation_date,
        weighted_mean(ret, weight) as option_market,
    from option_returns
    inner join positions using (formation_date, contract_id)
    group by formation_date
),

stock_market as (
    select
        periods.formation_date,
        simple_return(whole_sum(log_units(factors.mktrf + rf))) - simple_return(whole_sum(log_units(rf))) as mktrf,
        simple_return(whole_sum(log_units(factors.smb))) as smb,
        simple_return(whole_sum(log_units(factors.hml))) as hml,
        simple_return(whole_sum(log_units(factors.umd))) as umd,
        simple_return(whole_sum(log_units(factors.rmw))) as rmw,
        simple_return(whole_sum(log_units(factors.cma))) as cma,
    from periods
    inner join rates on rates.date between periods.formation_date + 1 and periods.end_date
    left join factors using (date)
    group by periods.formation_date
)

select *
from stock_market
left join option_market using (formation_date)
