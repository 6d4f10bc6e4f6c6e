-- Grain: one row per day and tenor of the ready-made features. Reads only that day.
select
    date,
    tenors.tenor,
    ln_vix,
    ln_spy,
    ln_tlt,
    [ln_v1, ln_v2, ln_v3, ln_v4, ln_v5, ln_v6][tenor] as ln_v,
    [roll1, roll2, roll3, roll4, roll5, roll6][tenor] as roll,
from incoming_features
cross join range(1, 7) as tenors (tenor)
