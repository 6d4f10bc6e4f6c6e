-- Grain: one row per source row dated on a trading day; repeats remain. Reads only that day.
-- A digit after the root marks an adjusted or a mini contract.
with termed as (
    select
        raw_quotes.* exclude (expiry, volume),
        chain_terms.* exclude (date, underlying, is_index),
        -- Yahoo repeats the volume of the last day on which a contract traded.
        if(last_trade_date < raw_quotes.date and raw_quotes.volume > 0, 0, raw_quotes.volume) as volume,
        chain_terms.is_index or coalesce(index_flag = '1' or issue_type = 'A', false) as is_index,
        coalesce(standard_size, try_cast(contract_size as int), try_cast(traded_size as int)) as shares,
    from raw_quotes
    inner join chain_terms
        on
            raw_quotes.date = chain_terms.date
            and raw_quotes.underlying = chain_terms.underlying
            and raw_quotes.expiry = chain_terms.listed
    where raw_quotes.date in (select trading_days.date from trading_days)
)

select
    file,
    date,
    underlying,
    -- An index option that settles on the morning of its expiry last trades on the day before.
    if(is_index and admits_indices and am_settlement = '1', eve, termed.expiry) as expiry,
    is_call,
    strike,
    bid,
    ask,
    -- On a day without trades, files repeat an old price or give a model's.
    if(volume > 0 and termed.price > 0, termed.price, null) as price,
    volume,
    coalesce(termed.open_interest, round(open_shares / nullif(shares, 0))::bigint) as open_interest,
    shares as contract_size,
    has_spread,
    has_volume,
    has_open_interest,
    vendor_greeks,
    iv,
    delta,
    gamma,
    vega,
    theta,
    -- Without a vendor's id, a symbol in the manner of the Options Clearing Corporation.
    coalesce(
        termed.contract_id,
        coalesce(root, underlying) || strftime(termed.expiry, '%y%m%d')
        || if(is_call, 'C', 'P') || printf('%08d', round(strike * 1000)::bigint)
    ) as contract_id,
    (
        coalesce(ss_flag, '0') = '0'
        and coalesce(termed.contract_size = standard_size, true)
        and not is_adjusted_root
        and case
            when root[-1] between '0' and '9'
                then upper(translate(root, './-', '')) = upper(translate(underlying, './-', ''))
            else true
        end
        and if(is_index, admits_indices, coalesce(issue_type, '0') = '0' and coalesce(am_settlement, '0') != '1')
    ) as is_standard,
    is_index,
    case upper(exercise_style[1])
        when 'E' then true
        when 'A' then false
        else if(is_index, has_european_index, has_european_stocks)
    end as is_european,
    termed.is_monthly and coalesce(lower(expiry_indicator), '') not in ('w', 'd', 'm') as is_monthly,
from termed
