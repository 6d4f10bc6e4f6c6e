-- Grain: one row per formation date with positions: whether any held stock has each input. Reads only that
-- day's rows, and whether a company has earlier accounts.
with held as (
    select distinct
        formation_date,
        underlying,
    from filter_verdicts
    where dropped_by is null
),

histories as (
    select
        held.formation_date,
        stock_history.*,
    from held
    inner join stocks on held.underlying = stocks.underlying and held.formation_date = stocks.date
    left join stock_history on stocks.security = stock_history.security and stocks.date = stock_history.date
),

with_annual as (
    select histories.formation_date
    from histories
    semi join annual_accounts as accounts on histories.company = accounts.company and histories.date > accounts.datadate
),

with_quarterly as (
    select histories.formation_date
    from histories
    semi join quarterly_accounts as accounts on histories.company = accounts.company and histories.date > accounts.rdq
),

option_counts as (
    select
        formation_date,
        count(bid) > 0 as has_bids_and_asks,
        count(week_volume) > 0 as has_option_volume,
        count(open_interest) > 0 as has_open_interest,
    from filter_verdicts
    group by formation_date
),

with_index as (
    select filter_verdicts.formation_date
    from filter_verdicts
    semi join stocks on filter_verdicts.formation_date = stocks.date and is_vix(stocks.underlying)
    where is_sp500(filter_verdicts.underlying) and filter_verdicts.spot is not null
)

select
    formation_date,
    $has_dividends as has_dividends,
    bool_or(option_counts.has_bids_and_asks) as has_bids_and_asks,
    bool_or(option_counts.has_option_volume) as has_option_volume,
    bool_or(option_counts.has_open_interest) as has_open_interest,
    count(volume) > 0 as has_stock_volume,
    count(high + low) > 0 as has_highs_and_lows,
    count(shares) > 0 as has_shares_outstanding,
    count(sic) > 0 as has_industry_codes,
    formation_date in (select with_annual.formation_date from with_annual) as has_annual_accounts,
    formation_date in (select with_quarterly.formation_date from with_quarterly) as has_quarterly_accounts,
    formation_date in (
        select factors.date from factors
        where factors.mktrf is not null
    ) as has_factors,
    formation_date in (select with_index.formation_date from with_index) as has_index_options,
from histories
inner join option_counts using (formation_date)
group by formation_date
