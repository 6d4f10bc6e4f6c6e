-- Grain: one row per source row dated on a trading day; repeats remain. Reads only that day.
-- A digit after the root marks an adjusted or a mini contract. A ticker may end in one too, so a name in `underlying`
-- is taken for such a root only on a day on which the name without its digit is quoted.
with numbered_names as (
    select distinct
        date,
        underlying,
    from raw_quotes
    where regexp_matches(underlying, '^\D+\d$')
),

adjusted_roots as (
    select numbered_names.*
    from numbered_names
    semi join raw_quotes
        on numbered_names.date = raw_quotes.date and numbered_names.underlying[:-2] = raw_quotes.underlying
)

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
        and adjusted_roots.underlying is null
        and case
            when raw_quotes.root[-1] between '0' and '9'
                then upper(translate(raw_quotes.root, './-', '')) = upper(translate(raw_quotes.underlying, './-', ''))
            else true
        end
        and coalesce(raw_quotes.issue_type, '0') = '0'
        and coalesce(raw_quotes.index_flag, '0') != '1'
        and coalesce(raw_quotes.am_settlement, '0') != '1'
        and not (is_sp500(raw_quotes.underlying) or is_vix(raw_quotes.underlying))
        and left(raw_quotes.underlying, 1) not in ('^', '$', '_')
        and upper(raw_quotes.underlying) not in (
            'DJX', 'NDX', 'NDXP', 'OEX', 'RUT', 'RUTW', 'SPX', 'SPXW', 'VIX', 'VIXW', 'XEO', 'XSP'
        )
    ) as is_standard,
    expiries.is_monthly and coalesce(lower(raw_quotes.expiry_indicator), '') not in ('w', 'd', 'm') as is_monthly,
from raw_quotes
inner join expiries on raw_quotes.expiry = expiries.listed
left join adjusted_roots on raw_quotes.date = adjusted_roots.date and raw_quotes.underlying = adjusted_roots.underlying
where raw_quotes.date in (select trading_days.date from trading_days)
