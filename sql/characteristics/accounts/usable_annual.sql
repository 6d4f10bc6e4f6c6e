-- Grain: one row per formation date and company: its latest annual record of the usable span, which ended six
-- months or more before that date.
select
    annual_spans.formation_date,
    annual_ratios.*,
from annual_ratios
inner join annual_spans on annual_ratios.datadate between annual_spans.first_day and annual_spans.last_day
qualify row_number() over (partition by formation_date, company order by datadate desc) = 1
