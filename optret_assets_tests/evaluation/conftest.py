import pytest

from optret_assets.evaluation import factors, inference
from optret_assets_tests.conftest import built_once
from optret_assets_tests.evaluation.reference import PAID, noisy_market
from optret_assets_tests.harness import query

SETTINGS = f"""
[costs]
effective_spread = {PAID}
borrow_fee = 0.05

[evidence]
largest_stocks = 20

[sources.news]
files = "news.csv"

[sources.states]
files = "states.csv"
"""
STATES = """date,series,state,value
2014-01-01,cycle,Boom,
2014-05-02,cycle,=bust <b>&_%,
2013-01-01,ended,,1
2013-02-01,ended,,2
2014-04-10,fear,,30
2014-04-24,fear,,10
2014-05-08,fear,,20
2014-05-22,fear,,12
"""


def prepare(folder):
    noisy_market(folder, ["ridge", "gbr"])
    stocks = query(folder, f"select distinct secid from '{folder}/source/secprd.csv' order by secid limit 20").secid
    days = ("2014-04-05", "2014-04-17", "2014-05-13")  # a Saturday, a week's last day, and a Tuesday
    (folder / "news.csv").write_text("date,underlying\n" + "".join(f"{d},{s}\n" for d in days for s in stocks))
    (folder / "states.csv").write_text(STATES)
    with (folder / "optret.toml").open("a") as file:
        file.write(SETTINGS)
    return folder


@pytest.fixture(scope="session")
def wide(tmp_path_factory, worker_id):
    """A weekly project with every optional source, built so that four periods are enough for inference."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (inference, factors):
            patch.setattr(module, "MIN_PERIODS", 4)
        return built_once("wide", prepare, tmp_path_factory, worker_id)


@pytest.fixture(scope="session")
def outcomes(wide):
    """A row per tested position. test_executions.py checks the costs themselves."""
    return query(
        wide,
        """select formation_date, contract_id, p.underlying, is_call, r.ret, late, filled_days, bucket,
            dollar_open_interest as weight, option_cost, hedge_cost, long_fee, short_fee
        from positions as p join option_returns as r using (formation_date, contract_id, is_call)
        join contract_characteristics using (formation_date, contract_id)
        join (from executions where execution = 'plain') using (formation_date, contract_id)
        join (select formation_date, contract_id, ret as late from executions where execution = 'late_entry')
            using (formation_date, contract_id)
        order by all""",
    )


@pytest.fixture(scope="session")
def scored(wide, outcomes):
    """The same with the lead model's forecasts."""
    return outcomes.merge(query(wide, "from forecasts where model = 'gbr'"))
