from datetime import date

import pandas as pd
import pytest

from optret_assets.lake.pipeline import Node
from optret_assets.sample.filters import FILTERS, OBEYS_FILTERS, margins
from optret_assets.settings.sample import SampleRules
from optret_assets_tests.harness import build, query
from optret_assets_tests.markets import FRIDAY, MONDAY, NEXT_FRIDAY, Market

DAY_BEFORE, SIX_BACK, SEVEN_BACK = date(2021, 3, 4), date(2021, 3, 1), date(2021, 2, 26)
CHEAP = {"strike": 130, "delta": 0.05}

# Each case is a stock of its own: (the filter that drops it, its formation quote, other rows).
CASES = {
    "plain": (None, {}, {}),
    "mini": ("nonstandard", {"contract_size": 10}, {}),
    "^index": ("nonstandard", {}, {}),
    "no delta": ("greeks", {"delta": None}, {}),
    "iv at the floor": (None, {"iv": 0.01}, {}),
    "iv under the floor": ("greeks", {"iv": 0.0099}, {}),
    "declared on the day": ("dividend", {}, {"dividend": {"declare_date": FRIDAY, "ex_date": NEXT_FRIDAY}}),
    "declared last month": ("dividend", {}, {"dividend": {"declare_date": date(2021, 1, 5), "ex_date": MONDAY}}),
    "declared later": (None, {}, {"dividend": {"declare_date": MONDAY, "ex_date": NEXT_FRIDAY}}),
    "never declared": (None, {}, {"dividend": {"ex_date": MONDAY}}),
    "ex on the day": (None, {}, {"dividend": {"declare_date": DAY_BEFORE, "ex_date": FRIDAY}}),
    "ex after the period": (None, {}, {"dividend": {"declare_date": FRIDAY, "ex_date": date(2021, 3, 15)}}),
    "spinoff": (None, {}, {"dividend": {"declare_date": FRIDAY, "ex_date": MONDAY, "kind": "spinoff"}}),
    "traded in the week": (None, {"volume": 0}, {"earlier": {"date": SIX_BACK}}),
    "traded a week ago": ("volume", {"volume": 0}, {"earlier": {"date": SEVEN_BACK}}),
    "blank volume": ("volume", {"volume": None}, {}),
    "spread of half": (None, {"bid": 0.3, "ask": 0.5, **CHEAP}, {}),
    "spread over half": ("quote", {"bid": 0.3, "ask": 0.51, **CHEAP}, {}),
    "mid of an eighth": (None, {"bid": 0.1, "ask": 0.15, **CHEAP}, {}),
    "mid under an eighth": ("quote", {"bid": 0.1, "ask": 0.14, **CHEAP}, {}),
    "locked": ("quote", {"bid": 5, "ask": 5}, {}),
    "blank bid": ("quote", {"bid": None}, {}),
    "frozen": ("frozen", {}, {"earlier": {"date": DAY_BEFORE}, "was": 100.41}),
    "frozen for seven days": ("frozen", {}, {"earlier": {"date": SEVEN_BACK}, "was": 101}),
    "same quote eight days ago": (None, {}, {"earlier": {"date": date(2021, 2, 25)}, "was": 101}),
    "moved by just the spread": (None, {}, {"earlier": {"date": DAY_BEFORE}, "was": 100.4}),
    "at intrinsic": (None, {"strike": 95.1, "bid": 4.8, "ask": 5.0}, {}),
    "under intrinsic": ("bounds", {"strike": 94.99}, {}),
    "put above its strike": ("bounds", {"is_call": False, "strike": 4.99, "delta": -0.5}, {}),
    "no stock price": ("bounds", {}, {"unpriced": True}),
    "fourteen days": (None, {"expiry": date(2021, 3, 19)}, {}),
    "listed on saturday": (None, {"expiry": date(2021, 4, 17)}, {}),
    "weekly": ("expiry", {"expiry": date(2021, 4, 23)}, {}),
    "thursday": ("expiry", {"expiry": date(2021, 4, 15)}, {}),
    "dearer call": ("monotonicity", {}, {"lower": {"bid": 4.89, "ask": 5.1}}),
    "equal call": (None, {}, {"lower": {"bid": 4.8, "ask": 5.2}}),
    "dearer than a dropped call": (None, {}, {"lower": {"bid": 4.0, "ask": 4.1, "volume": 0}}),
    "cheaper put": ("monotonicity", {"is_call": False, "delta": -0.5}, {"lower": {"bid": 5.0, "ask": 5.1}}),
    "a tenth of capital": (None, {"delta": 0.055}, {}),
    "less capital": ("capital", {"delta": 0.0549}, {}),
    "first failure counts": ("greeks", {"iv": None, "volume": 0, "bid": 0}, {}),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    market = Market()
    for name, (_, quote, other) in CASES.items():
        stock, own = {"underlying": name}, {"underlying": name, "contract_id": name, **quote}
        market.quotes.append(own)
        if "unpriced" not in other:
            market.stocks.append(stock)
        if "earlier" in other:
            market.quotes.append(own | {"volume": 10} | other["earlier"])
            market.stocks.append(stock | other["earlier"] | {"close": other.get("was", 100)})
        if "lower" in other:
            market.quotes.append(own | {"contract_id": f"below {name}", "strike": 99} | other["lower"])
        if "dividend" in other:
            market.dividends.append(stock | other["dividend"])
    folder = market.write(tmp_path_factory.mktemp("filters"))
    return folder, build(folder, "positions")


@pytest.fixture(scope="module")
def verdicts(project):
    return query(project[0], f"from filter_verdicts where formation_date = '{FRIDAY}'").set_index("contract_id")


@pytest.mark.parametrize("name", CASES)
def test_verdict(verdicts, name):
    found = verdicts["dropped_by"][name]
    assert (None if pd.isna(found) else found) == CASES[name][0]


def test_the_funnel_accounts_for_every_contract(project):
    folder, built = project
    positions = built[Node("positions", "2021-03")]
    funnel = positions.notes["filter funnel"]
    counts = query(folder, "from filter_verdicts where formation_date >= '2021-03-01'")["dropped_by"]
    assert list(funnel["filter"][1:]) == list(FILTERS)
    assert dict(zip(funnel["filter"][1:], funnel["dropped"][1:], strict=True)) == counts.value_counts().to_dict()
    assert (funnel["left"].iloc[0], funnel["left"].iloc[-1]) == (len(counts), positions.record.rows)


@pytest.mark.parametrize("name", FILTERS)
def test_the_suite_would_refuse_what_each_filter_drops(verdicts, name):
    wrongly_kept = verdicts[verdicts["dropped_by"] == name].assign(place="here").reset_index()
    assert (margins(wrongly_kept, SampleRules())[name] < -1e-5).all()
    verdict = OBEYS_FILTERS.validate_frame(margins(wrongly_kept, SampleRules()))
    assert not verdict.outcomes.set_index("rule")["passed"][name]
    assert verdict.place == "here"


def test_each_threshold_is_a_setting(tmp_path):
    changes = {
        "greeks": {"iv": 0.15},
        "quote": {"bid": 0.95, "ask": 1.0},
        "wide": {"bid": 4.7, "ask": 5.3},
        "expiry": {"expiry": date(2021, 3, 19)},
        "capital": {"delta": 0.09},
        "old": {"volume": 0},
        "plain": {"bid": 4.75, "ask": 5.25},
    }
    quotes = [{"underlying": name, "contract_id": name, **change} for name, change in changes.items()]
    quotes.append({"underlying": "old", "contract_id": "old", "date": date(2021, 2, 24)})
    earlier = [{"underlying": "old", "date": date(2021, 2, 24)}]
    folder = Market(quotes, [{"underlying": name} for name in changes] + earlier).write(tmp_path)

    def dropped():
        build(folder, "positions")
        rows = query(folder, "from filter_verdicts where underlying != 'CLOCK' and formation_date = '2021-03-05'")
        return rows.dropna(subset="dropped_by").set_index("contract_id").dropped_by.to_dict()

    assert dropped() == {"old": "volume"}
    with (folder / "optret.toml").open("a") as file:
        file.write(
            "[sample]\nmin_iv = 0.2\nmin_mid = 1\nmax_spread = 0.1\nmin_days = 15\nmin_capital = 1\nvolume_days = 10"
        )
    assert dropped() == {
        "greeks": "greeks",
        "quote": "quote",
        "wide": "quote",
        "expiry": "expiry",
        "capital": "capital",
    }
