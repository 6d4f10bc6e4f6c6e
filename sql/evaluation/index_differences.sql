-- Grain: one row per period, model, index and portfolio: the index's highest quintile less its lowest.
select
    formation_date,
    model,
    split,
    'H-L' as subsample,
    portfolio,
    high.contracts + low.contracts as contracts,
    high.vanished + low.vanished as vanished,
    high.forecast - low.forecast as forecast,
    high.ret - low.ret as ret,
    high.late - low.late as late,
    high.net - low.net as net,
from double_sorts as high
inner join double_sorts as low using (formation_date, model, split, portfolio)
where high.subsample = '5' and low.subsample = '1'
