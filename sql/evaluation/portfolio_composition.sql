-- Grain: one row per model and decile: the mean over periods of the simple means over its contracts.
with described as (
    select
        portfolio_members.*,
        contract_characteristics.* exclude (formation_date, contract_id),
        count(*) over (partition by formation_date, model, underlying, decile)
        / count(*) over (partition by formation_date, model, underlying) as together,
    from portfolio_members
    inner join contract_characteristics using (formation_date, contract_id)
),

-- The weight that a decile keeps in the same contracts on the next formation date.
kept as (
    select
        today.formation_date,
        today.model,
        today.decile,
        exact_sum(least(today.weight, coalesce(later.weight, 0))) as kept,
    from portfolio_members as today
    inner join successive_periods using (formation_date)
    left join portfolio_members as later
        on
            successive_periods.next_date = later.formation_date
            and today.model = later.model
            and today.decile = later.decile
            and today.contract_id = later.contract_id
    where today.weight is not null
    group by today.formation_date, today.model, today.decile
),

by_period as (
    select
        formation_date,
        model,
        decile,
        count(*) as contracts,
        count(distinct underlying) as stocks,
        exact_mean(together) as same_decile,
        exact_mean(described.moneyness) as moneyness,
        exact_mean(ttm) as days,
        exact_mean(described.iv) as iv,
        exact_mean("C") as calls,  -- noqa: RF06
        exact_mean((ret > 0)::int) as positive,
        exact_mean((sign(ret) = sign(forecast))::int) as right_sign,
        exact_mean(optspread) as spread,
        sum(oi) / nullif(sum(sum(oi)) over (partition by formation_date, model), 0) as open_interest,
        exact_mean(described.delta) as delta,
        exact_mean(described.gamma) as gamma,
        exact_mean(described.vega) as vega,
        exact_mean(described.theta) as theta,
        exact_mean(embedlev) as leverage,
    from described
    group by formation_date, model, decile
)

select
    model,
    decile,
    1 - exact_mean(kept.kept) as turnover,
    exact_mean(by_period.contracts) as contracts,
    exact_mean(by_period.stocks) as stocks,
    exact_mean(by_period.same_decile) as same_decile,
    exact_mean(by_period.moneyness) as moneyness,
    exact_mean(by_period.days) as days,
    exact_mean(by_period.iv) as iv,
    exact_mean(by_period.calls) as calls,
    exact_mean(by_period.positive) as positive,
    exact_mean(by_period.right_sign) as right_sign,
    exact_mean(by_period.spread) as spread,
    exact_mean(by_period.open_interest) as open_interest,
    exact_mean(by_period.delta) as delta,
    exact_mean(by_period.gamma) as gamma,
    exact_mean(by_period.vega) as vega,
    exact_mean(by_period.theta) as theta,
    exact_mean(by_period.leverage) as leverage,
from by_period
left join kept using (formation_date, model, decile)
group by model, decile
