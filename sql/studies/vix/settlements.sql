-- Grain: one row per day and monthly contract, or several where files disagree. Reads no other day's price.
with priced as (
    select
        incoming.date,
        coalesce(incoming.expiry, named.expiry) as expiry,
        -- Until 26 March 2007 Cboe quoted ten times the index. Some copies of its files have been rescaled.
        round(
            case
                when named.is_cboe and incoming.date < date '2007-03-26' and incoming.settle > 50
                    then incoming.settle / 10
                else incoming.settle
            end,
            8
        ) as settle,
        incoming.file,
    from incoming_settlements as incoming
    left join named_expiries as named
        on incoming.contract is not distinct from named.contract and incoming.file = named.file
    -- A contract that has no price yet settles at 0 or at 1.
    where incoming.settle > 1
),

-- Weekly contracts expire six days or more from the monthly one. Two monthly ones, in 2004, were a week early.
monthly as (
    select priced.*
    from priced
    inner join monthly_expiries as rule on date_trunc('month', priced.expiry) = date_trunc('month', rule.expiry)
    where
        priced.date <= priced.expiry
        and abs(priced.expiry - rule.expiry) <= if(year(rule.expiry) = 2004, 7, 3)
)

select
    date,
    expiry,
    settle,
    min(file) as file,
from monthly
group by date, expiry, settle
