"""A project's own characteristics."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.characteristics.custom.known import CUTS
from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder
from optret_assets.lake.pipeline import Node
from optret_assets.project import ProjectFolder
from optret_assets.steps import pipeline
from optret_assets_tests.harness import ROOT, build, edit, plan_of, query, stale
from optret_assets_tests.markets import FRIDAY, NEXT_FRIDAY, Market, closes, mids


def define(folder, name, text, months=1):
    (folder / "characteristics").mkdir(exist_ok=True)
    (folder / "characteristics" / f"{name}.sql").write_text(f"-- months: {months}\n{text}" if months else text)
    return folder


@pytest.fixture
def market(tmp_path):
    return Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(tmp_path)


def test_option_momentum_gets_an_asset_an_entry_and_a_place_in_the_models(small_copy):
    (small_copy / "characteristics").mkdir()
    shutil.copy(ROOT / "examples/option_momentum.sql", small_copy / "characteristics")
    define(small_copy, "cheapness", "select contract_id, iv - rv from characteristics")
    built = {node.table for node in build(small_copy)}
    assert {"custom_option_momentum", "custom_cheapness", "model_gbr"} <= built
    assert not built & {"quotes", "option_returns", "stock_characteristics"}

    found = query(small_copy, "from characteristics where formation_date = '2015-02-27'")
    returns = query(small_copy, "from option_returns where formation_date between '2014-02-01' and '2014-12-31'")
    by_period = returns.groupby(["underlying", "formation_date"]).ret.mean().groupby("underlying")
    expected = by_period.mean().where(by_period.size() >= 8)
    assert found.option_momentum.notna().mean() > 0.5
    np.testing.assert_allclose(found.option_momentum, found.underlying.map(expected), rtol=1e-12)
    np.testing.assert_array_equal(found.cheapness, found.iv - found.rv)

    entries = query(small_copy, "from catalogue").set_index("characteristic")
    assert entries.loc["option_momentum", ["level", "category", "months"]].tolist() == ["stock", "Past Prices", 13]
    assert entries.level["cheapness"] == "contract"
    assert "cheapness" in query(small_copy, "from model_ridge").features[0]

    edit(small_copy / "characteristics/cheapness.sql", "iv - rv", "iv / rv")
    assert stale(small_copy)["custom_cheapness 2014-05"] == "changed: characteristics/cheapness.sql"


def test_no_table_shows_a_row_from_after_formation(small_copy):
    """Weekly, so that the lake's monthly files hold later rows."""
    edit(small_copy / "optret.toml", "[study]", '[study]\nhorizon = "week"\nstart = "2014-10"\nend = "2014-11"')
    known = {
        **dict.fromkeys(CUTS, "date"),
        **dict.fromkeys(("filter_verdicts", "positions", "characteristics"), "formation_date"),
        **dict.fromkeys(("dividends", "ownership"), "known_date"),
        "option_returns": "formation_date + 7",
        "annual_accounts": "datadate + 180",
        "quarterly_accounts": "greatest(rdq + 1, datadate + 148)",
    }
    newest = [f"(select max({column}) from {table})" for table, column in known.items()]
    ages = ", ".join(f"$formation_date - {day}" for day in newest)
    # Null if any table is empty, so that the test cannot pass on nothing.
    text = f"select distinct underlying, if(list_count([{ages}]) = {len(CUTS)}, least({ages}), null) from positions"
    build(define(small_copy, "age_of_news", text, months=24), "custom_age_of_news")
    found = query(small_copy, "from custom_age_of_news where formation_date > '2014-10-03'")
    assert found.formation_date.nunique() == 8
    assert set(found.age_of_news) == {0}


def test_the_query_sees_exactly_its_months(tmp_path):
    days = (date(2021, 2, 3), date(2021, 2, 4), FRIDAY, NEXT_FRIDAY)
    Market(mids(*[(5, 0.5)] * 4, days=days), closes(*[100] * 4, days=days), days=days).write(tmp_path)
    build(define(tmp_path, "n", "select underlying, count(*) from quotes group by all"), "custom_n")
    found = query(tmp_path, "from custom_n").set_index("formation_date").n
    assert found[pd.to_datetime([FRIDAY, NEXT_FRIDAY])].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("select underlying, 1 from truth", "truth does not exist"),
        ("select underlying, 1 from forecasts", "It may read the tables windows, quotes"),
        ("select underlying, 1 from 'FOLDER/quotes.csv'", "tries to open a file"),
        ("select underlying, 1 from read_csv('FOLDER/quotes.csv')", "tries to open a file"),
        ("copy (select 1) to 'FOLDER/out.csv'", "not one select"),
        ("set enable_external_access = true; select underlying, 1 from quotes", "not one select"),
        ("selec 1", "syntax error"),
        ("select underlying, $today from quotes", r"the parameter \$today"),
        ("select underlying, bid, ask from quotes", "and one number"),
        ("select underlying, expiry from quotes", "and one number"),
        ("select bid from quotes", "`underlying` or `contract_id`"),
    ],
)
def test_a_bad_query_is_refused_before_anything_is_built(market, text, message):
    define(market, "mine", text.replace("FOLDER", str(market)))
    with pytest.raises(OptretError, match=f"(?s)characteristics/mine.sql .*{message}"):
        pipeline(ProjectFolder.open(market))
    assert not (market / "out.csv").exists()


@pytest.mark.parametrize(
    ("name", "header", "message"),
    [
        ("IV", "-- months: 1", "the name of another characteristic"),
        ("my signal", "-- months: 1", "cannot name a characteristic"),
        ("mine", "", "how many months"),
        ("mine", "-- months: 601", "how many months"),
        ("mine", "-- month: 3", "Did you mean months"),
    ],
)
def test_a_bad_name_or_header_is_refused(market, name, header, message):
    define(market, name, f"{header}\nselect underlying, 1 from positions", months=None)
    with pytest.raises(OptretError, match=message):
        pipeline(ProjectFolder.open(market))


def test_a_file_as_an_editor_on_windows_saves_it(market):
    text = "\ufeff\r\n--Months = 1\r\nSELECT Underlying, MAX(ask) > 5 AS dear FROM Quotes GROUP BY ALL;\r\n"
    build(define(market, "Dear", text, months=None), "characteristics")
    assert query(market, "from characteristics").Dear.tolist() == [1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "with recursive r(n) as (select 1 union all select 1 - n from r) select 'ACME' as underlying, max(n) from r",
        "select 'ACME' as underlying, max(hash(range, $formation_date)) from range(1000000000000000); -- for ever",
    ],
)
def test_an_endless_query_is_run_only_by_a_build_and_stopped_once(tmp_path, monkeypatch, text):
    days = (date(2021, 2, 26), FRIDAY)
    Market(mids((5, 0.5), (5, 0.5), days=days), closes(100, 100, days=days), days=days).write(tmp_path)
    define(tmp_path, "endless", text)
    assert stale(tmp_path)["custom_endless 2021-02"] == "not built"
    build(tmp_path, "positions")

    edit(tmp_path / "optret.toml", "[study]", "[compute]\nquery_seconds = 0.5\n[study]")
    plan = plan_of(tmp_path)
    builder = Builder(plan, pipeline(plan.project))
    for month in ("2021-02", "2021-03"):
        with pytest.raises(OptretError, match=r"characteristics/endless.sql was stopped after 0.5 seconds"):
            builder.build(Node("custom_endless", month))
        monkeypatch.setattr("optret_assets.characteristics.custom.steps.run_query", None)


def test_a_query_with_endless_rows_is_refused(market):
    with pytest.raises(OptretError, match=r"mine.sql returns 10,000,000 rows or more"):
        build(define(market, "mine", "select 7 as underlying, 1 from range(1000000000000000)"), "custom_mine")


def test_two_rows_for_one_stock_are_refused(market):
    with pytest.raises(OptretError, match=f"several rows for underlying [A-Z]+ on {NEXT_FRIDAY}"):
        build(define(market, "mine", "select underlying, bid from quotes"), "custom_mine")
