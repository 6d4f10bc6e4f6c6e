-- Grain: one row per formation date and security with a position. Reads the 4 months that end on that date.
with days as (
    select
        windows.formation_date,
        windows.months_back,
        traded_days.*,
        nullif(traded_days.close * traded_days.volume, 0) as dollar_volume,
        if(traded_days.shares > 0, 1000 * traded_days.volume / traded_days.shares, null) as turnover,
        if(traded_days.ret > -1, ln(1 + traded_days.ret), null) as log_return,
        (windows.formation_date + 5 - isodow(windows.formation_date)::integer - traded_days.friday) // 7 as weeks_back,
    from traded_days
    inner join windows on traded_days.date between windows.first_day and windows.last_day
    where windows.months_back <= 3
),

this_month as (
    select
        formation_date,
        security,
        max(ret) as maxret,
        avg(quotient(high - low, (high + low) / 2) order by date) as baspread,
        avg(abs(ret) / dollar_volume order by date) as ill,
        monthly_sd(ret, date) as retvol,
        sqrt(252) * monthly_sd(log_return, date) as rv,
        monthly_sd(if(dollar_volume > 0, ln(dollar_volume), null), date) as std_dolvol,
        monthly_sd(turnover, date) as std_turn,
        (count(*) filter (where volume = 0) + quotient(1, 480000 * sum(turnover order by date)))
        * 21 / count(volume) as zerotrade,
        case
            when bool_or(weeks_back = 1) and bool_and(ret is not null) filter (where weeks_back = 0)
                then simple_return(sum(log_units(ret)) filter (where weeks_back = 0))
        end as week_return,
    from days
    where months_back = 0
    group by formation_date, security
),

months as (
    select
        formation_date,
        security,
        months_back,
        from_units(sum(in_units(volume))) as volume,
        arg_max(close, date) as last_close,
    from days
    group by formation_date, security, months_back
),

-- A month's volume is whole only if the stock was priced in the month before.
volumes as (
    select
        this.formation_date,
        this.security,
        max(this.volume * this.last_close) filter (where this.months_back = 1) as previous_dollars,
        if(count(this.volume) = 3, avg(this.volume order by this.months_back), null) as mean_volume,
    from months as this
    semi join months as prev
        on
            this.formation_date = prev.formation_date
            and this.security = prev.security
            and this.months_back + 1 = prev.months_back
    group by this.formation_date, this.security
)

select
    this_month.*,
    volumes.mean_volume,
    if(volumes.previous_dollars > 0, ln(volumes.previous_dollars), null) as dolvol,
from this_month
left join volumes using (formation_date, security)
