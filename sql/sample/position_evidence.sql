-- Grain: one row per position about to be published, with what the filters saw, for the `filters` suite.
select
    candidate.*,
    verdicts.price,
    verdicts.is_standard,
    verdicts.is_monthly,
    verdicts.declared_ex_date,
    verdicts.week_volume,
    verdicts.previous_bid,
    verdicts.previous_ask,
    verdicts.previous_spot,
    verdicts.lower_strike_mid,
    format('{} on {}', candidate.contract_id, candidate.formation_date) as place,
from candidate
left join filter_verdicts as verdicts using (formation_date, contract_id)
