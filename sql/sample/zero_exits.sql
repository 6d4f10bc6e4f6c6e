-- Grain: that of `hedge_ledger`, under the paper's rule for an option that is still alive at the period's end: it
-- takes whatever quote that day has, and is worthless without one. Reads nothing after the period's end.
select
    hedge_ledger.* exclude (option_value),
    case hedge_ledger.exit_reason
        when 'period_end' then greatest(coalesce(holding_quotes.any_mid, 0), 0)
        when 'vanished' then 0
        else hedge_ledger.option_value
    end as option_value,
from hedge_ledger
left join holding_quotes using (position, date)
