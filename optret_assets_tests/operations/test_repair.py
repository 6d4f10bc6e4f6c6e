"""Repairs: whatever happens to the files and settings, the lake ends as a clean build would."""

import json
import os
import random
import shutil
from datetime import datetime

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder
from optret_assets.lake.pipeline import Node
from optret_assets.steps import pipeline
from optret_assets_tests.harness import build, edit, in_process, plan_of, published, query, stale
from optret_assets_tests.operations.desk import differing, results, sources_only

SEQUENCES = int(os.environ.get("OPTRET_SEQUENCES", "1"))
SETTINGS = [
    "[costs]\nborrow_fee = 0.02\neffective_spread = 0.5",
    "[sample]\nmin_mid = 3",
    "[sample]\npreset = 'replication'",
    "[evidence]\nshap_rows = 10",
    "[experiments.some]\nwithout = 'iv'",
    "",
]


def scale_quotes(path, factor, rows=slice(None)):
    quotes = pd.read_csv(path)
    quotes.loc[rows, ["bid", "ask"]] = (quotes.loc[rows, ["bid", "ask"]] * factor).round(2)
    quotes.to_csv(path, index=False)


def some_day(folder, rng):
    return rng.choice(sorted(folder.glob("quotes/*.csv")))


def edit_quotes(folder, rng):
    scale_quotes(some_day(folder, rng), rng.uniform(1.01, 1.05))


def edit_price(folder, rng):
    stocks = pd.read_csv(folder / "stocks.csv")
    stocks.loc[rng.randrange(100), "close"] += 0.5
    stocks.to_csv(folder / "stocks.csv", index=False)


def add_days(folder, rng):
    for path in sorted(folder.glob("later/*.csv"))[: rng.randint(1, 4)]:
        path.rename(folder / "quotes" / path.name)


def remove_day(folder, rng):
    path = some_day(folder, rng)
    path.rename(folder / "later" / path.name)


def correct(folder, rng):
    change = rng.choice(["remove = true", "set = { close = 101 }"])
    day = some_day(folder, rng).stem
    (folder / "corrections.toml").write_text(f"[[stocks]]\nwhere = {{ date = {day}, underlying = 'BBB' }}\n{change}")


def change_settings(folder, rng):
    kept = (folder / "optret.toml").read_text().partition("#")[0]
    kept = kept.replace("constant = 0.02", f"constant = {rng.choice([0.02, 0.03])}")
    (folder / "optret.toml").write_text(f"{kept}#\n{rng.choice(SETTINGS)}")


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_sequence_of_changes_and_partial_repairs_ends_as_a_clean_build(desk, tmp_path, seed):
    rng = random.Random(seed)
    changes = [edit_quotes, edit_price, add_days, remove_day, correct, change_settings]
    for change in rng.sample(changes, len(changes)) + rng.choices(changes, k=2):
        change(desk, rng)
        if goal := rng.choice([None, None, "positions", "option_returns", "forecasts", "audit_scores"]):
            build(desk, goal)
    build(desk)
    clean = sources_only(desk, tmp_path / "clean")
    build(clean)
    assert differing(results(desk), results(clean)) == []
    assert stale(desk) == {}


def test_status_names_the_file_and_the_month_that_changed(desk):
    scale_quotes(desk / "quotes/2021-04-07.csv", 1.01)
    (desk / "quotes/2021-04-08.csv").unlink()
    reasons = {
        (row["asset"], row["partition"]): row["reason"] for row in json.loads(in_process(desk, "status", "--json"))
    }
    assert reasons["quotes", "2021-04"] == (
        "changed: rows of [sources.quotes] (quotes/2021-04-07.csv changed, quotes/2021-04-08.csv removed)"
    )
    assert "2021-03" not in {partition for _, partition in reasons}


def test_a_month_still_arriving_is_marked_and_built_again_with_the_rest(desk):
    assert "2021-04 is incomplete: the data ends on 2021-04-21" in in_process(desk, "status")
    assert "2021-04 is incomplete" in (desk / "report.html").read_text()
    assert in_process(desk, "status", "--json").strip() == "[]"
    shutil.move(desk / "later/2021-04-22.csv", desk / "quotes")
    assert build(desk, "quotes")[Node("quotes", "2021-04")].notes["incomplete"] == "The data ends on 2021-04-22."
    shutil.copytree(desk / "later", desk / "quotes", dirs_exist_ok=True)
    built = build(desk, "forecasts")
    assert "incomplete" not in built[Node("quotes", "2021-04")].notes
    assert not [node for node in built if node.partition == "2021-03" or node.table.startswith("model_")]
    assert "incomplete" not in in_process(desk, "status")


def test_diff_follows_a_fix_to_the_headline_and_the_first_forecasts_stay(desk, built_desk, monkeypatch):
    assert "no earlier version" in in_process(desk, "diff")
    scale_quotes(desk / "quotes/2021-04-09.csv", 1.1, rows=[0])
    build(desk, "positions")
    build(desk)  # a second run of the same repair
    shown = " ".join(in_process(desk, "diff").split())
    old, new = (query(folder, "from forecast_scores").r2_os.item() for folder in (built_desk, desk))
    for words in (
        "quotes quotes/2021-04-09.csv changed 2021-04",
        "quotes: 1 changed, in 2021-04",
        "positions: 1 changed, in 2021-04",
        "option_returns: 2 changed, in 2021-04",
        "forecasts: ",
        f"ridge {old:.3%} {new:.3%}",
    ):
        assert words in shown
    assert "Fitted anew" not in shown
    bids = [query(folder, "from quotes where date = '2021-04-09' limit 1").bid.item() for folder in (built_desk, desk)]
    assert in_process(desk, "diff", "--table", "quotes").splitlines()[2] == (
        f"2021-04-09,AAA210618C00090000,changed,bid,{bids[0]},{bids[1]}"
    )

    first, now = (query(folder, "from forecasts order by all") for folder in (built_desk, desk))
    issued = query(desk, "from issued_forecasts order by all")
    assert not first.equals(now)
    pd.testing.assert_frame_equal(issued[first.columns], first, check_exact=True)
    assert list(issued.groupby("formation_date").is_live.any()) == [False] * 4  # issued years after 2021

    for day in ("2021-04-22", "2021-04-23"):
        shutil.move(desk / f"later/{day}.csv", desk / "quotes")
    monkeypatch.setattr("optret_assets.models.issued.utc_now", lambda: datetime(2021, 4, 24, 12))
    build(desk, "forecasts")
    shown = " ".join(in_process(desk, "diff").split())
    assert "quotes: 72 added" in shown
    assert "2021-04-09.csv" not in shown
    later = query(desk, "from issued_forecasts order by all")
    pd.testing.assert_frame_equal(later[: len(issued)], issued, check_exact=True)
    assert list(later.groupby("formation_date").is_live.all())[-2:] == [False, True]


def test_diff_shows_a_month_that_was_removed_and_that_the_headline_lags(desk):
    for path in desk.glob("quotes/2021-04-*"):
        path.unlink()
    build(desk, "quotes")
    shown = in_process(desk, "diff")
    assert "quotes: 504 removed, in 2021-04" in shown
    assert "not up to date" in shown


def test_a_backtest_that_ends_before_the_data_issues_nothing_as_live(desk):
    for name in ("issued", "lake/forecasts"):
        shutil.rmtree(desk / name)
    edit(desk / "optret.toml", "[study]", '[study]\nend = "2021-03"')
    build(desk, "forecasts")
    assert set(query(desk, "from issued_forecasts").is_live) == {False}


def test_clean_says_what_it_would_remove_and_keeps_every_result(desk):
    lake, before = desk / "lake", published(desk)
    mine = [lake / "notes/mine.parquet", lake / "quotes/readme.txt"]
    surplus = [lake / "model_gone/2021.parquet", lake / "quotes/2019-01.parquet", lake / "quotes/.x.parquet.1.tmp"]
    for path in (*mine, *surplus):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(b"mine" if path in mine else before["quotes 2021-03"])
    shown = in_process(desk, "clean")
    assert all(
        words in shown for words in ("model_gone: no longer", "quotes: outside", "Scraps", "Nothing was removed")
    )
    assert all(path.exists() for path in surplus)
    assert "Freed" in in_process(desk, "clean", "--yes")
    assert not any(path.exists() for path in (*surplus, lake / "model_gone"))
    assert all(path.exists() for path in mine)
    assert published(desk) == before | {"notes mine": b"mine"}
    assert (stale(desk), len(query(desk, "from issued_forecasts")) > 0) == ({}, True)
    assert "nothing to remove" in in_process(desk, "clean")


def test_a_run_whose_input_another_has_replaced_publishes_nothing(desk):
    plan = plan_of(desk)
    slow = Builder(plan, pipeline(plan.project))
    assert slow.is_fresh(Node("positions", "2021-04"))
    edit(desk / "optret.toml", "[models]", "[sample]\nmin_mid = 3\n[models]")
    build(desk, "filter_verdicts")
    before = published(desk)
    with pytest.raises(OptretError, match="Another run changed filter_verdicts 2021-04"):
        slow.build(Node("positions", "2021-04"))
    assert published(desk) == before


def test_a_report_that_is_not_the_recorded_one_is_stale(desk):
    (desk / "report.html").write_text("from a run that was killed")
    assert stale(desk) == {"report": "changed: report.html"}
