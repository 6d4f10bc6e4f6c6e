-- Grain: one row per formation date and stock with a smile. Reads the formation date only.
-- The means of the log return's powers under the risk-neutral measure.
with powers as (
    select
        formation_date,
        underlying,
        days,
        tail_loss,
        exp(rate * days / 365) as growth,
        growth * (call_square - put_square) / (days / 365) as semivariance_gap,
        growth * (call_square + put_square) as m2,
        growth * third_power as m3,
        growth * fourth_power as m4,
    from spanned_contracts
),

centred as (
    select
        *,
        growth - 1 - m2 / 2 - m3 / 6 - m4 / 24 as m1,
        case when m2 > m1 * m1 then m2 - m1 * m1 end as variance,
    from powers
),

moments as (
    select
        *,
        (m3 - 3 * m1 * m2 + 2 * pow(m1, 3)) / pow(variance, 1.5) as skewness,
        (m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * pow(m1, 4)) / (variance * variance) as kurtosis,
    from centred
)

select
    formation_date,
    underlying,
    max(skewness) filter (where days = 30) as rns30,
    max(skewness) filter (where days = 91) as rns91,
    max(skewness) filter (where days = 182) as rns182,
    max(skewness) filter (where days = 273) as rns273,
    max(skewness) filter (where days = 365) as rns365,
    max(kurtosis) filter (where days = 30) as rnk30,
    max(kurtosis) filter (where days = 91) as rnk91,
    max(kurtosis) filter (where days = 182) as rnk182,
    max(kurtosis) filter (where days = 273) as rnk273,
    max(kurtosis) filter (where days = 365) as rnk365,
    max(semivariance_gap) filter (where days = 30) as ivarud30,
    max(tail_loss) filter (where days = 30) as tlm30,
from moments
group by formation_date, underlying
