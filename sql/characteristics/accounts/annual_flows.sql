-- Grain: one row per annual record, with the amounts that need the year before, and that later years look back at.
-- Reads nothing dated after that record.
select
    this.*,
    (this.assets + prev.assets) / 2 as average_assets,
    coalesce(this.capx, this.ppent - prev.ppent) as investment,
    -- Depreciation is subtracted, as in Sloan (1996), so that this can stand in for ib - oancf.
    coalesce(this.ib - this.oancf, this.working_capital - prev.working_capital - this.dp) as accruals,
from annual_records as this
left join annual_records as prev on this.company = prev.company and this.closing_month = prev.closing_month + 12
