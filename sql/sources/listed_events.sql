-- Grain: one row per event on a source row, under the name that the row gives the stock. Reads only that row.
select
    file,
    date,
    underlying,
    has_latest_name,
    kinds.event,
    case kinds.event
        when 'split' then split
        when 'strike_cut' then strike_cut
        when 'delisting' then abs(delisting_value)
    end as value,
    if(kinds.event = 'rename', raw_events.new_name, null) as new_name,
from raw_events
inner join (values ('split'), ('strike_cut'), ('rename'), ('delisting')) as kinds (event)
    on case kinds.event
        when 'split' then split is not null
        when 'strike_cut' then strike_cut > 0
        when 'rename' then raw_events.new_name is not null
        else delisting_value is not null
    end
