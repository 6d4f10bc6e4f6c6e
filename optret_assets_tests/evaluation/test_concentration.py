"""Capped weights and the influence of one position, stock or period: the real SQL against plain loops."""

import numpy as np
import pandas as pd
import pytest

from optret_assets.evaluation import concentration, sorting
from optret_assets.lake.database import connect
from optret_assets.plan.task import Task
from optret_assets.report.evidence import Evidence
from optret_assets.report.sections.concentration import decided_by
from optret_assets_tests.evaluation.reference import capped, quantiles
from optret_assets_tests.plans import plan_for

DAYS = pd.date_range("2020-01-31", periods=6, freq="ME")
NO_COSTS = dict.fromkeys(("late", "vanished", "option_cost", "hedge_cost", "long_fee", "short_fee"), 0.0)


@pytest.fixture
def task():
    plan = plan_for(DAYS[0].date(), DAYS[-1].date())
    with connect(plan.settings.compute.machine.alone()) as db:
        yield Task(plan, "", db, 1, folder="evaluation")


def market(stocks, positions=400):
    """A real premium, with weights as uneven as open interest. Some positions have none."""
    rng, count = np.random.default_rng(stocks), positions * len(DAYS)
    forecast = rng.normal(0, 0.01, count)
    return pd.DataFrame(
        {
            "formation_date": DAYS.repeat(positions),
            "contract_id": [f"C{number:04}" for number in range(count)],
            "underlying": [f"S{number}" for number in rng.integers(stocks, size=count)],
            "weight": rng.lognormal(10, 1.5, count).round(2) * (rng.random(count) > 0.1),
            "forecast": forecast,
            "ret": forecast + rng.normal(0, 0.01, count),
        }
    )


def entries(task, rows):
    rows = rows.assign(model="m", signal=rows.forecast, quantiles=10, share=1, long_scale=1, short_scale=1, **NO_COSTS)
    dated = task.db.from_df(rows).select("* replace (formation_date::date as formation_date)")
    return dated.select("*, {'formation_date': formation_date, 'model': model} as cell")


def analyse(task, rows):
    """Make the views that the steps would make."""
    scored = entries(task, rows)
    sorting.portfolios(task, sorting.sort(task, scored)).create_view("portfolio_returns")
    task.store("leg_stocks", "concentration_periods", "concentration_scores")
    concentration.influence(task).to_table("influence_scores")
    variants = {"plain": scored, "capped_weights": sorting.capped(task, scored)}
    means = {name: sorting.results(task, some).df().high_low.mean() for name, some in variants.items()}
    audit = pd.DataFrame({"model": "m", "variant": list(means), "high_low": list(means.values())})
    task.db.from_df(audit).create_view("audit_scores")
    return Evidence(task)


def legs(rows):
    return [(low, high) for _, some in rows.groupby("formation_date") for low, *_, high in [quantiles(some)]]


def spreads(pairs, **without):
    def earned(leg):
        for name, value in without.items():
            leg = leg[leg[name] != value]
        return np.average(leg.ret, weights=leg.weight) if leg.weight.sum() else 0

    return np.array([earned(high) - earned(low) for low, high in pairs])


@pytest.mark.parametrize("stocks", [1, 4, 10, 11, 30])
def test_capped_weights_are_those_of_handing_on_the_excess_until_none_is_left(task, stocks):
    rows = market(stocks)
    found = sorting.capped(task, entries(task, rows)).df().set_index("contract_id").weight
    for leg in (leg for pair in legs(rows) for leg in pair):
        weights = found[leg.contract_id].to_numpy()
        assert weights == pytest.approx(capped(leg).weight.to_numpy(), abs=1e-12)
        by_stock = pd.Series(weights).groupby(leg.underlying.to_numpy()).sum()
        assert by_stock.sum() == pytest.approx(1)
        assert by_stock.max() <= max(0.1, 1 / (by_stock > 0).sum()) + 1e-12


@pytest.mark.parametrize("stocks", [1, 3, 15])
def test_the_largest_stock_and_what_moves_the_mean_most(task, stocks):
    rows = market(stocks, positions=60)
    evidence, pairs = analyse(task, rows), legs(rows)
    shorts = [low.groupby("underlying").weight.sum() / low.weight.sum() for low, _ in pairs]
    found = evidence.rows("concentration_periods", leg="short").sort_values("formation_date")
    assert list(found.underlying) == [weights.idxmax() for weights in shorts]
    assert list(found.stocks) == [(weights > 0).sum() for weights in shorts]
    largest = np.array([weights.max() for weights in shorts]).round(12)
    assert list(found.largest_weight) == pytest.approx(largest)
    [summary] = evidence.rows("concentration_scores", leg="short").itertuples()
    assert (summary.largest_weight, summary.peak_weight) == pytest.approx((largest.mean(), largest.max()))
    assert (summary.peak_date, summary.peak_underlying) == (DAYS[largest.argmax()], shorts[largest.argmax()].idxmax())

    plain, held = spreads(pairs), pd.concat(leg for pair in pairs for leg in pair)
    means = {
        ("position", "contract_id"): {name: spreads(pairs, contract_id=name).mean() for name in held.contract_id},
        ("stock", "underlying"): {name: spreads(pairs, underlying=name).mean() for name in set(held.underlying)},
        ("period", "formed_on"): {day: np.delete(plain, place).mean() for place, day in enumerate(DAYS)},
    }
    for (unit, column), without in means.items():
        name = (pd.Series(without) - plain.mean()).abs().idxmax()
        [row] = evidence.rows("influence_scores", unit=unit).to_dict("records")
        assert (row[column], row["high_low"]) == (name, pytest.approx(without[name]))


def test_a_broad_premium_is_decided_by_nothing(task):
    assert decided_by(analyse(task, market(30)), "m") == []


@pytest.mark.parametrize("ret", [50, -50])
def test_one_absurd_return_is_named_whether_it_makes_the_result_or_hides_it(task, ret):
    rows = market(30)
    culprit = legs(rows)[2][1].nlargest(1, "weight").iloc[0]
    rows.loc[rows.contract_id == culprit.contract_id, "ret"] = ret
    [notice] = decided_by(analyse(task, rows), "m")
    assert notice.startswith("One position decides the H-L of m.")
    without = spreads(legs(rows), contract_id=culprit.contract_id).mean()
    assert (
        f"{without:.2%} without position {culprit.contract_id} on {culprit.underlying}, formed on 2020-03-31" in notice
    )


@pytest.mark.parametrize(
    ("earners", "verdict", "named"),
    [
        ("underlying == 'S7'", "One stock decides", "without stock S7"),
        ("formation_date.dt.month == 4", "One period decides", "without the period formed on 2020-04-30"),
    ],
)
def test_a_premium_of_one_stock_or_one_period_is_named(task, earners, verdict, named):
    rows = market(12).assign(weight=1.0)
    rows["ret"] -= rows.forecast.where(~rows.eval(earners), -20 * rows.forecast)
    [notice] = decided_by(analyse(task, rows), "m")
    assert notice.startswith(verdict)
    assert named in notice


def test_a_premium_of_only_the_few_largest_stocks_is_marked(task):
    rows = market(30, positions=2000)
    is_large = rows.underlying.isin(["S1", "S2", "S3", "S4"])
    rows = rows.assign(weight=np.where(is_large, 100.0, 1.0), ret=rows.forecast.where(is_large, 0))
    [notice] = decided_by(analyse(task, rows), "m")
    assert notice.startswith("The largest stocks decide")
