-- Grain: one row, with what most of the contracts that the `greeks` filter dropped were lacking.
select
    case
        when spot is null then 'stock price'
        when price is null and (bid is null or coalesce(ask, 0) <= 0) then 'quote'
        when bid > ask then 'order'
        else 'nothing'
    end as lacking
from filter_verdicts
where dropped_by = 'greeks'
group by lacking
order by count(*) desc, lacking asc
limit 1
