-- Grain: one row per file, month, ticker, listed ticker, permno and cumulative split factor among a batch's rows.
select
    file,
    strftime(date_trunc('month', known_date), '%Y-%m') as month,
    ticker,
    listed_ticker,
    permno,
    split_factor,
    min(known_date) as first_date,
    max(known_date) as last_date,
    max(known_date) filter (where close != 0) as last_close_date,
    bool_or(coalesce(delisting_value, delisting_return) is not null or new_name != ticker) as has_ended,
from named_rows
where ticker is not null
group by file, date_trunc('month', known_date), ticker, listed_ticker, permno, split_factor
