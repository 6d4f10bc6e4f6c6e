-- Grain: that of `distinct_stocks`, without the closes that the options contradict. Reads only that day. The vendor's
-- return may have been worked out from such a close, so it goes too.
select
    distinct_stocks.* replace (
        case rejected when 'close' then option_price when 'both' then null else distinct_stocks.close end as close,
        if(rejected != 'quotes', null, distinct_stocks.total_return) as total_return
    ),
    rejected,
    if(rejected = 'quotes', option_price, if(rejected is null, null, distinct_stocks.close)) as rejected_price,
from distinct_stocks
left join rejections using (date, underlying)
