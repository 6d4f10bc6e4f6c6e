"""Tickers in several spellings, and days that have not fully arrived."""

import json
from datetime import date

import pandas as pd
import pytest
from typer.testing import CliRunner

from optret_assets.cli.main import app
from optret_assets.interface.reading import last_scanned
from optret_assets.plan.roster import Roster
from optret_assets.project import ProjectFolder
from optret_assets.report.faults import about_tickers
from optret_assets_tests import retail
from optret_assets_tests.harness import edit, in_process, plan_of, query
from optret_assets_tests.retail import DAYS, chain, closes

LAST_FORMED, NEWEST = date(2021, 3, 12), DAYS[-1]


def roster(**tickers):
    """Later tickers begin later."""
    return Roster({s: {name: [f"202{n}", "2030"] for n, name in enumerate(names)} for s, names in tickers.items()})


@pytest.mark.parametrize("quoted", ["BRK.B", "BRK-B", "BRKB", "BRK/B", "BRK B"])
@pytest.mark.parametrize("other", ["BRK.B", "brk-b", "BRKB"])
def test_a_class_of_shares_matches_in_any_spelling(quoted, other):
    assert roster(quotes=[quoted, "BRK"], dividends=[other]).spelling("dividends", other) == quoted


def test_two_stocks_of_one_source_stay_apart():
    found = roster(quotes=["CK", "BRK.A"], stocks=["CK", "C-K"], dividends=["C-K", "BRK-B"])
    assert found.respelled("dividends") == found.respelled("stocks") == {}
    assert found.unmatched("dividends", ["quotes"]) == ["BRK-B", "C-K"]


def test_the_spelling_that_was_quoted_first_stands():
    assert roster(quotes=["BF.B", "BF-B"]).respelled("quotes") == {"BF-B": "BF.B"}


def test_tickers_that_match_nothing_are_named(tmp_path):
    quotes = pd.concat(chain(closes(), name) for name in ("ACME", "BF.B", "LOST"))
    stocks = pd.DataFrame({"date": DAYS[0], "ticker": ["ACME", "BFB", "LOTS"], "close": 100})
    dividends = "ticker,ex_date,amount\nbf-b,2021-03-01,1\nACNE,2021-03-01,1\n"
    unpriced, unpaid = about_tickers(plan_of(retail.write(tmp_path, quotes, stocks=stocks, dividends=dividends)))
    assert "no stock prices for LOST," in unpriced
    assert "LOTS" in unpriced
    assert unpaid.startswith("[sources.dividends] has rows for ACNE, which match no stock")


def market(folder, count, stopping, last_day, settings="", **sources):
    """The first few stocks have no quotes after that day."""
    quotes = pd.concat(chain(closes()).assign(underlying=f"S{number}X") for number in range(count))
    is_missing = quotes.underlying.isin([f"S{number}X" for number in range(stopping)]) & (quotes.date > last_day)
    return retail.write(folder, quotes[~is_missing], settings, **sources)


@pytest.mark.parametrize(
    ("stocks", "stopping", "last_day", "pending"),
    [
        (4, 3, DAYS[-2], 1),
        (4, 1, DAYS[-2], 1),
        (15, 1, DAYS[-3], 2),
        (4, 3, DAYS[-12], 11),
        (10, 4, LAST_FORMED, 5),
        (4, 1, DAYS[-4], 0),
        (40, 1, DAYS[-2], 0),
    ],
)
def test_the_newest_days_count_once_their_stocks_have_them(tmp_path, stocks, stopping, last_day, pending):
    plan = plan_of(market(tmp_path, stocks, stopping, last_day))
    assert plan.arrival.pending == DAYS[len(DAYS) - pending :]
    assert (plan.periods[-1].formation_date == NEWEST) == (pending == 0)
    assert plan.periods[-1].end_date is None


def test_a_file_that_is_cut_short_or_prices_without_most_chains_close_no_period(tmp_path):
    quotes = chain(closes(), strikes=lambda spot: range(80, 120, 2))
    assert plan_of(retail.write(tmp_path / "short", quotes[:-37])).arrival.pending == [NEWEST]
    stocks = pd.concat(pd.DataFrame({"date": DAYS, "ticker": f"S{n}X", "close": closes()}) for n in range(3))
    plan = plan_of(market(tmp_path / "prices", 3, 2, DAYS[-2], stocks=stocks))
    assert (plan.arrival.pending, plan.arrival.lacking) == ([NEWEST], ["S0X", "S1X"])


def test_a_stock_that_is_delisted_is_not_waited_for(tmp_path):
    events = f"date,underlying,delisting_value\n{NEWEST},S0X,120\n"
    assert plan_of(market(tmp_path, 3, 1, DAYS[-2], events=events)).arrival.pending == []


def test_status_names_the_missing_stocks_and_the_run_counts_those_that_vanished(tmp_path):
    market(tmp_path, 3, 2, LAST_FORMED, "[compute]\nworkers = 1\n")
    status = in_process(tmp_path, "status")
    assert f"from 2021-03-15 to {NEWEST} have not fully arrived" in status
    assert "no prices for S0X, S1X" in status
    assert f"complete_through = {NEWEST}" in status

    edit(tmp_path / "optret.toml", "[study]", f"[study]\ncomplete_through = {NEWEST}")
    result = CliRunner().invoke(app, ["run", "--select", "option_returns", "--project", str(tmp_path)])
    assert "2 stocks with 20 positions vanished" in result.stderr
    assert f"S0X on {LAST_FORMED}" in result.stderr
    assert len(query(tmp_path, "from option_returns where exit_reason = 'vanished'")) == 20


def test_a_manifest_without_a_roster_opens_with_all_its_days(tmp_path):
    """As release 0.4.0 wrote it."""
    days = {str(day): 1 if day == NEWEST else 100 for day in DAYS if day.month == 3}
    entry = {"source": "quotes", "file": "a.csv", "layout": "described", "stamp": "1", "batch": "2", "filled": ["bid"]}
    entry |= {"months": {"2021-03": {"row_hashes": 3, "rows_by_day": days}}, "is_upper_case": True}
    (retail.write(tmp_path, "") / "lake").mkdir()
    (tmp_path / "lake/manifest.json").write_text(json.dumps({"format": 2, "entries": [entry], "corrections": ""}))
    assert max(last_scanned(ProjectFolder.open(tmp_path)).data_days) == NEWEST
