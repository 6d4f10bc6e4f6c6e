import os
import shutil
import signal
import threading
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.lake import scheduling
from optret_assets.lake.builder import Builder
from optret_assets.lake.freshness import Freshness
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.scheduling import InThisProcess, build_in_order, ranges, try_to_build
from optret_assets.plan.task import Task
from optret_assets.sources.simulated import MarketShape, simulate_market
from optret_assets.steps import pipeline
from optret_assets_tests.harness import build, edit, plan_of, published

GOALS = ("option_returns", "features", "stock_features", "coverage")


def rebuilt_alone(folder, months):
    """The partitions whose bytes change when those months of each table are built by themselves."""
    plan, before = plan_of(folder), published(folder)
    steps = pipeline(plan.project)
    builder = Builder(plan, steps)
    nodes = [Node(step.name, month) for step in steps if step.dating for month in months]
    nodes = [node for node in nodes if str(node) in before]
    assert len(nodes) > 15
    for node in nodes:
        builder.build(node)
    return {name for name, content in published(folder).items() if content != before[name]}


def months_of(table, plan):
    return [Node(table, month) for month in plan.partitions(pipeline(plan.project)[table].axis)]


def with_rates(plan, build):
    steps = pipeline(plan.project).leading_to(["rates"])
    return Builder(plan, Pipeline([replace(s, build=build) if s.name == "rates" else s for s in steps], Task))


def test_a_month_has_the_same_bytes_alone_as_in_a_range(varied, tmp_path):
    assert not rebuilt_alone(shutil.copytree(varied, tmp_path / "copy"), ["2014-12"])


def test_so_has_a_month_whose_range_reaches_beyond_its_look_backs(tmp_path):
    simulate_market(
        tmp_path, MarketShape(3, date(2010, 1, 1), 20, date(2011, 6, 1), 8, 2), seed=3, premium="none", noise=1
    )
    edit(tmp_path / "optret.toml", "[study]", '[study]\nhorizon = "week"')
    # A stock's split factor is 2, but unknown from April to July.
    prices = pd.read_csv(tmp_path / "source/secprd.csv")
    own = prices["secid"] == prices["secid"].iloc[0]
    prices["cfadj"] = (
        prices["cfadj"].mask(own, 2 * prices["cfadj"]).mask(own & prices["date"].between(20100401, 20100731))
    )
    prices.to_csv(tmp_path / "source/secprd.csv", index=False)
    build(tmp_path, *GOALS)
    assert not rebuilt_alone(tmp_path, ["2010-06", "2011-07"])


def test_every_step_with_a_dating_can_build_a_range(small_copy):
    plan = plan_of(small_copy)
    steps = pipeline(plan.project)
    builder = Builder(plan, steps)
    for step in (step for step in steps if step.dating):
        nodes = [Node(step.name, month) for month in ("2014-11", "2014-12")]
        assert [node for node, _ in builder.build_together(nodes, nodes)] == nodes


def test_each_month_of_a_range_has_its_own_notes_preview_and_facts(small_copy):
    plan, nodes = plan_of(small_copy), [Node("positions", "2014-05"), Node("positions", "2014-06")]
    for node, built in Builder(plan, pipeline(plan.project)).build_together(nodes, nodes):
        assert built.notes["filter funnel"]["left"].iloc[-1] == built.record.rows
        assert [f"{day:%Y-%m}" for day in built.preview["formation_date"].to_pylist()] == 5 * [node.partition]
        assert [key for key in built.record.basis if "2014-" in key and node.partition not in key] == []


def test_a_bad_month_fails_alone(small_copy):
    plan = plan_of(small_copy)

    def rates(task):
        if task.first_day <= date(2014, 6, 1) <= task.last_day:
            raise OptretError("June is bad.", "")
        return task.sql("sources/rates")

    results = try_to_build(with_rates(plan, rates), months_of("rates", plan), ())
    assert [result.node.partition for result in results if result.failure] == ["2014-06"]
    assert sum(bool(result.built) for result in results) == len(results) - 1 == 12


def test_a_range_has_successive_months_up_to_a_number_of_them_and_of_rows(small, monkeypatch):
    plan = plan_of(small)
    freshness, nodes = Freshness(plan, pipeline(plan.project)), months_of("rates", plan)

    def sizes(nodes):
        return [len(together) for together in ranges(nodes, freshness)]

    assert sizes(nodes) == [13]
    assert sizes(nodes[:3] + nodes[4:]) == [3, 9]
    assert sizes(months_of("quotes", plan)) == 13 * [1]
    monkeypatch.setattr(scheduling, "RANGE_MONTHS", 5)
    assert sizes(nodes) == [5, 5, 3]
    monkeypatch.setattr(scheduling, "RANGE_ROWS", 52_000)  # a month reads 19 to 23 days of 1,096 maturities
    assert sizes(nodes) == [*6 * [2], 1]
    monkeypatch.setattr(scheduling, "RANGE_ROWS", 1)
    assert sizes(nodes) == 13 * [1]


def test_months_that_become_ready_one_by_one_are_held_back_for_a_range(small_copy):
    plan, submitted = plan_of(small_copy), []
    steps = pipeline(plan.project).leading_to(["rates"])

    class Watched(InThisProcess):
        def submit(self, nodes, even_if_fresh):
            submitted.append((nodes[0].table, len(nodes)))
            super().submit(nodes, even_if_fresh)

    curves, rates = months_of("zero_rates", plan), months_of("rates", plan)
    waits_for = dict.fromkeys(curves, ()) | {rate: [curve] for rate, curve in zip(rates, curves, strict=True)}
    results = list(build_in_order(waits_for, set(waits_for), Freshness(plan, steps), Watched(Builder(plan, steps))))
    assert submitted == [*13 * [("zero_rates", 1)], ("rates", 13)]
    assert sum(bool(result.built) for result in results) == 26


@pytest.fixture
def answering_ctrl_c():
    """A process that a shell starts in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_during_a_query_ends_the_build(small_copy, answering_ctrl_c):
    plan = plan_of(small_copy)

    def slow(task):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        task.db.execute("select sum(hash(range)) from range(2_000_000_000)").fetchall()

    with pytest.raises(KeyboardInterrupt):
        try_to_build(with_rates(plan, slow), months_of("rates", plan)[:2], ())


def test_so_does_ctrl_c_in_a_function_that_a_query_calls(small_copy):
    plan = plan_of(small_copy)

    def interrupted(number):
        raise KeyboardInterrupt

    def calling(task):
        task.db.create_function("interrupted", interrupted, ["bigint"], "bigint", type="arrow")
        task.db.execute("select interrupted(range) from range(3)").fetchall()

    with pytest.raises(KeyboardInterrupt):
        try_to_build(with_rates(plan, calling), months_of("rates", plan)[:1], ())
