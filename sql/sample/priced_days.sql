-- Grain: one row per stock and day with a price, with the distributions that went ex since its previous one.
-- Reads nothing dated after that day.
with priced as (
    select
        *,
        coalesce(delisting_value, close) as price,
        last_value(split_factor ignore nulls) over (partition by underlying order by date) as last_factor,
    from stocks
    where coalesce(delisting_value, close) is not null
),

paid as (
    select
        priced.underlying,
        priced.date,
        sum(dividends.amount order by dividends.amount) filter (where dividends.kind != 'spinoff') as cash,
        -- What shareholders get in kind on the day of a delisting is part of its value.
        -- A special dividend's new terms are known where a source says by how much the strikes were cut, if at all.
        bool_or(
            (dividends.kind = 'special' and priced.strike_cut is null)
            or (dividends.kind = 'spinoff' and priced.delisting_value is null)
        ) as changes_terms,
    from dividends
    asof join priced on dividends.underlying = priced.underlying and dividends.ex_date <= priced.date
    group by priced.underlying, priced.date
)

select
    priced.* exclude (split_factor, last_factor, lists_splits),
    priced.last_factor is not null or coalesce(priced.lists_splits, false) as knows_splits,
    coalesce(paid.cash, 0) as dividend,
    coalesce(paid.changes_terms, false) as changes_terms,
    -- Days before the first known factor take it, which says that no split happened among them.
    coalesce(
        priced.last_factor,
        arg_min(priced.last_factor, priced.date) over (partition by priced.underlying),
        1
    ) * coalesce(priced.event_factor, 1) as split_factor,
from priced
left join paid using (underlying, date)
