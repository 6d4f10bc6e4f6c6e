-- Grain: one row per position. Reads only that row. A rank hides whether a contract has two weeks or two months to
-- run, so these keep their size. Those that span several powers of ten are in logs.
select
    formation_date,
    contract_id,
    m_degree as m_degree__unranked,
    delta as delta__unranked,
    floored_log(ttm) as ttm__unranked,
    floored_log(moneyness) as moneyness__unranked,
    floored_log(iv) as iv__unranked,
    floored_log(atm_iv) as atm_iv__unranked,
    floored_log(gamma) as gamma__unranked,
    floored_log(vega) as vega__unranked,
    floored_log(mid) as mid__unranked,
    floored_log(optspread) as optspread__unranked,
from contract_characteristics
