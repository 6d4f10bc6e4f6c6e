-- Grain: one row per period, model and portfolio: the mean over the stocks whose own contracts were sorted.
select
    formation_date,
    model,
    'within_stocks' as strategy,
    portfolio,
    sum(by_stock.contracts) as contracts,
    sum(by_stock.vanished) as vanished,
    exact_mean(by_stock.forecast) as forecast,
    exact_mean(by_stock.ret) as ret,
    exact_mean(by_stock.late) as late,
    exact_mean(by_stock.option_cost) as option_cost,
    exact_mean(by_stock.hedge_cost) as hedge_cost,
    exact_mean(by_stock.fee) as fee,
    exact_mean(by_stock.net) as net,
from by_stock
where by_stock.ret is not null
group by formation_date, model, portfolio
