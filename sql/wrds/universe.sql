-- Grain: one row per identifier (secid or permno) and security that passes the paper's screen on some day of the pull.
-- It reads all of those days, so it only bounds the download. Staging screens again at each formation date.
with stocks as (
    -- A stock that fails the screen later may still be held, so it stays until its last row, the delisting.
    select
        permno,
        min(dlycaldt) filter (
            where sharetype = 'NS' and securitytype = 'EQTY' and securitysubtype = 'COM'
            and usincflg = 'Y' and issuertype in ('ACOR', 'CORP') and primaryexch in ('N', 'A', 'Q')
            and coalesce(conditionaltype, 'RW') in ('RW', 'NW') and coalesce(tradingstatusflg, 'A') = 'A'
        ) as entered,
        max(dlycaldt) as ended
    from $crsp
    where dlycaldt between $first_day and $last_day
    group by permno
),

links as (
    select
        secid,
        permno,
        sdate,
        edate
    from $crsp_links
    where secid is not null and permno is not null
),

members as (
    select
        permno,
        entered,
        ended
    from stocks
    where entered is not null
),

optioned as (
    -- greatest and least skip the null end of an open link.
    select
        links.secid,
        min(greatest(members.entered, links.sdate)) as entered,
        max(least(members.ended, links.edate)) as ended
    from links
    inner join members on links.permno = members.permno
    where greatest(members.entered, links.sdate) <= least(members.ended, links.edate)
    group by links.secid
),

permnos as (
    select
        permno,
        entered,
        ended
    from members
    union all
    -- A secid's other links may outrank the one to the universe, or hold its earlier history.
    select
        links.permno,
        optioned.entered,
        optioned.ended
    from optioned
    inner join links on optioned.secid = links.secid
)

select
    'secid' as identifier,
    secid::bigint as number,
    entered,
    ended
from optioned
union all
select
    'permno' as identifier,
    permno::bigint as number,
    min(entered) as entered,
    max(ended) as ended
from permnos
group by permno
