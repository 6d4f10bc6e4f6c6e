-- Grain: one row per tenor of each day that has every feature of all six. Reads only that day.
with complete as (
    select *
    from terms
    qualify count(ln_vix + ln_v + roll + if($spy_and_tlt, ln_spy + ln_tlt, 0)) over (partition by date) = 6
),

curves as (
    select
        *,
        ln_v - coalesce(lag(ln_v) over (partition by date order by tenor), ln_vix) as mu,
        list(roll) over (
            partition by date order by tenor rows between unbounded preceding and unbounded following
        ) as rolls,
    from complete
)

select
    date,
    tenor,
    ln_vix,
    ln_spy,
    ln_tlt,
    ln_v,
    roll,
    mu,
    rolls[1] - rolls[2] as delta_roll1,
    rolls[2] - rolls[3] as delta_roll2,
    rolls[3] - rolls[4] as delta_roll3,
    rolls[4] - rolls[5] as delta_roll4,
    rolls[5] - rolls[6] as delta_roll5,
from curves
