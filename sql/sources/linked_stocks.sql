-- Grain: one row per stock and trading day, unless source rows conflict. Reads nothing dated after that day.
with linked as (
    select
        incoming_crsp.*,
        crsp_links.underlying,
    from incoming_crsp
    inner join crsp_links
        on
            incoming_crsp.security = crsp_links.security
            and incoming_crsp.date between crsp_links.first_date and coalesce(crsp_links.last_date, 'infinity')
    where not incoming_crsp.is_delisting
    qualify row_number() over (
        partition by crsp_links.underlying, incoming_crsp.date
        order by crsp_links.score, crsp_links.security
    ) = 1
),

-- The link may end with the last price, so it is that day's link which counts.
delistings as (
    select
        linked.underlying,
        delisted.date,
        arg_max(linked.security, linked.date) as security,
        arg_max(coalesce(linked.close * (1 + delisted.ret), delisted.close), linked.date) as delisting_value,
    from incoming_crsp as delisted
    inner join linked on delisted.security = linked.security and delisted.date > linked.date
    where
        delisted.is_delisting
        and coalesce(delisted.ret, delisted.close) is not null
        and delisted.date in (select trading_days.date from trading_days)
        and linked.date = (
            select max(priced.date) from incoming_crsp as priced
            where priced.security = delisted.security and priced.date < delisted.date and priced.close is not null
        )
    group by linked.underlying, delisted.date
)

select
    checked_stocks.*,
    linked.security,
    coalesce(linked.in_universe, false) as in_universe,
from checked_stocks
left join linked using (underlying, date)
anti join delistings using (underlying, date)
union all by name
select
    *,
    false as in_universe,
from delistings
