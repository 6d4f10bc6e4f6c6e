-- Grain: that of `ledger`, under the paper's rule for an option that is still alive at the period's end: it takes
-- whatever quote that day has, and is worthless without one. Reads nothing after the period's end.
select
    * exclude (option_value),
    case exit_reason
        when 'period_end' then greatest(coalesce(exit_mid, 0), 0)
        when 'vanished' then 0
        else option_value
    end as option_value,
from ledger
