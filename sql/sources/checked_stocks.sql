-- Grain: that of `distinct_stocks`, with the options' price in place of a close that they contradict. Reads only that
-- day. The vendor's return may have been worked out from the wrong close, so it goes too.
select
    distinct_stocks.* replace (
        if(rejected = 'close', option_price, distinct_stocks.close) as close,
        if(rejected = 'close', null, distinct_stocks.total_return) as total_return
    ),
    rejected,
    if(rejected = 'close', distinct_stocks.close, option_price) as rejected_price,
from distinct_stocks
left join contradictions using (date, underlying)
