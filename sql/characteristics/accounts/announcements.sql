-- Grain: one row per formation date and stock with a position and a usable quarter. Reads up to the weekday after
-- that quarter's announcement, which is the formation date at the latest.
with events as (
    select
        formation_date,
        held.underlying,
        held.security,
        weekday_number(usable_quarterly.rdq) as announced,
    from held
    inner join usable_quarterly using (formation_date, company)
    inner join quarterly_spans using (formation_date)
    -- A date before any usable quarter had ended is a slip.
    where usable_quarterly.rdq >= quarterly_spans.first_day
),

event_days as (
    select
        events.*,
        offsets.weekdays,
        events.announced + offsets.weekdays as weekday,
    from events
    cross join generate_series(-30, 1) as offsets (weekdays)
    where offsets.weekdays <= -10 or offsets.weekdays >= -1
)

select
    formation_date,
    underlying,
    sum(ret order by weekdays) filter (where weekdays >= -1) as ear,
    growth_from(
        avg(volume order by weekdays) filter (where weekdays <= -10),
        avg(volume order by weekdays) filter (where weekdays >= -1)
    ) as aeavol,
from event_days
inner join stock_history
    on event_days.security = stock_history.security and event_days.weekday = weekday_number(stock_history.date)
group by formation_date, underlying
