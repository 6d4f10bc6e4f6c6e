-- Grain: one row per source row that was paid. Reads the rows known by the end of its month, and `later_splits`.
-- Splits come from the stocks' split factor. A payment that both a stock file and the dividend source list counts once,
-- although their ex-dates may be a weekend apart. The source's row stands, unless an earlier month has the other.
with paid as (
    select
        *,
        date_trunc('month', known_date) as known_month,
    from raw_dividends
    where is_paid(cancel_flag, kind, amount)
),

standing as (
    select paid.*
    from paid
    where not exists (
        select 1 from paid as rival
        where
            rival.underlying = paid.underlying
            and rival.is_carried != paid.is_carried
            and abs(rival.ex_date - paid.ex_date) <= 3
            and (rival.known_month, rival.is_carried) < (paid.known_month, paid.is_carried)
    )
)

select
    file,
    standing.underlying,
    ex_date,
    known_date,
    sequence,
    if(is_split_adjusted and later_shares is not null, round(amount * later_shares, 6), amount) as amount,
    coalesce(kind, 'regular') as kind,
from standing
asof left join later_splits on standing.underlying = later_splits.underlying and ex_date < later_splits.date
