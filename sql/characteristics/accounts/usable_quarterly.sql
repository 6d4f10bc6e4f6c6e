-- Grain: one row per formation date and company: its latest quarterly record of the usable span that was announced
-- by the weekday before that date.
select
    quarterly_spans.formation_date,
    quarterly_ratios.*,
from quarterly_ratios
inner join quarterly_spans on quarterly_ratios.datadate between quarterly_spans.first_day and quarterly_spans.last_day
where weekday_number(quarterly_ratios.rdq) < weekday_number(quarterly_spans.formation_date)
qualify row_number() over (partition by formation_date, company order by datadate desc) = 1
