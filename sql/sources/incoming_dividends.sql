-- Grain: one row per source row that was paid. Reads the rows known by the end of its month, and `later_splits`.
-- Splits come from the stocks' split factor. A payment counts once if the dividend source, a stock file and a cut in
-- the strikes all show it, although their ex-dates may be a weekend apart. The first of those stands, unless an earlier
-- month has another.
with paid as (
    select
        *,
        date_trunc('month', known_date) as known_month,
        case when not is_from_strikes then is_carried::int when kind != 'spinoff' then 2 end as precedence,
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
            and rival.precedence != paid.precedence
            and abs(rival.ex_date - paid.ex_date) <= 3
            and (rival.known_month, rival.precedence) < (paid.known_month, paid.precedence)
    )
)

select
    file,
    standing.underlying,
    ex_date,
    known_date,
    sequence,
    if(is_split_adjusted and later_shares is not null, round(amount * later_shares, 6), amount) as amount,
    -- Options are protected from a dividend for which their strikes were cut, whatever a source calls it.
    case
        when coalesce(standing.kind, 'regular') != 'regular' then standing.kind
        when
            exists (
                select 1 from paid as cut
                where
                    cut.precedence = 2
                    and cut.underlying = standing.underlying
                    and cut.ex_date between standing.ex_date - 3 and standing.known_date
            )
            then 'special'
        else 'regular'
    end as kind,
from standing
asof left join later_splits on standing.underlying = later_splits.underlying and ex_date < later_splits.date
