-- Grain: one row per quarterly record. Reads only the records that were published by the day on which this one was.
select
    this.company,
    this.datadate,
    this.closing_month,
    this.rdq,
    this.saleq,
    this.cash,
    this.debt,
    prev.company is not null as has_previous,
    this.ibq > prev.ibq as has_grown,
    this.ppentq - prev.ppentq as plant_change,
    quotient(this.ibq, prev.atq) as roaq,
    quotient(this.ibq, prev.book_equity) as roeq,
    quotient(this.txtq - year_ago.txtq, year_ago.atq) as chtx,
    quotient(this.saleq - year_ago.saleq, this.market_value) as rsup,
    (this.working_capital - prev.working_capital) / this.positive_sales as accruals,
    this.ibq / this.positive_sales - accruals as cash_flow,
from quarterly_records as this
left join quarterly_records as prev
    on
        this.company = prev.company
        and this.closing_month = prev.closing_month + 3
        and this.published >= prev.published
left join quarterly_records as year_ago
    on
        this.company = year_ago.company
        and this.closing_month = year_ago.closing_month + 12
        and this.published >= year_ago.published
