-- Grain: one row per stock with positions that ended for want of its prices, the newest first.
select
    format('{} on {}', underlying, max(exit_date)) as place,
    count(*) as positions,
from option_returns
where exit_reason = 'vanished'
group by underlying
order by max(exit_date) desc, underlying asc
