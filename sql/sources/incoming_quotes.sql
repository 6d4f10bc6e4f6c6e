-- Grain: one row per source row dated on a trading day; repeats remain. Reads only that day.
-- A digit after the root marks an adjusted or a mini contract.
select
    raw_quotes.file,
    raw_quotes.date,
    raw_quotes.underlying,
    expiries.expiry,
    raw_quotes.is_call,
    raw_quotes.strike,
    raw_quotes.bid,
    raw_quotes.ask,
    -- Yahoo repeats the volume of the last day on which a contract traded.
    if(raw_quotes.last_trade_date < raw_quotes.date and raw_quotes.volume > 0, 0, raw_quotes.volume) as volume,
    raw_quotes.open_interest,
    raw_quotes.has_volume,
    raw_quotes.has_open_interest,
    raw_quotes.vendor_greeks,
    raw_quotes.iv,
    raw_quotes.delta,
    raw_quotes.gamma,
    raw_quotes.vega,
    raw_quotes.theta,
    -- Without a vendor's id, a symbol in the manner of the Options Clearing Corporation.
    coalesce(
        raw_quotes.contract_id,
        coalesce(raw_quotes.root, raw_quotes.underlying) || strftime(expiries.expiry, '%y%m%d')
        || if(raw_quotes.is_call, 'C', 'P') || printf('%08d', round(raw_quotes.strike * 1000)::bigint)
    ) as contract_id,
    (
        coalesce(raw_quotes.ss_flag, '0') = '0'
        and coalesce(raw_quotes.contract_size, shares_per_contract()) = shares_per_contract()
        and nonstandard_names.underlying is null
        and case
            when raw_quotes.root[-1] between '0' and '9'
                then upper(translate(raw_quotes.root, './-', '')) = upper(translate(raw_quotes.underlying, './-', ''))
            else true
        end
        and coalesce(raw_quotes.issue_type, '0') = '0'
        and coalesce(raw_quotes.index_flag, '0') != '1'
        and coalesce(raw_quotes.am_settlement, '0') != '1'
    ) as is_standard,
    expiries.is_monthly and coalesce(lower(raw_quotes.expiry_indicator), '') not in ('w', 'd', 'm') as is_monthly,
from raw_quotes
inner join expiries on raw_quotes.expiry = expiries.listed
left join nonstandard_names
    on raw_quotes.date = nonstandard_names.date and raw_quotes.underlying = nonstandard_names.underlying
where raw_quotes.date in (select trading_days.date from trading_days)
