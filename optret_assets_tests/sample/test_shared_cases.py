"""Row for row against results that other programs computed."""

import shutil

import pandas as pd
import pytest

from optret_assets_tests.harness import SHARED, build, edit, needs_shared, query

pytestmark = needs_shared
KEY = ["formation_date", "underlying", "expiry", "is_call", "strike"]


def writable_copy(source, folder):
    shutil.copytree(source, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)
    return folder


def assert_same(folder, table, expected_file):
    expected = pd.read_csv(folder / expected_file, dtype={"underlying": str})
    dates = [name for name in expected if name in ("formation_date", "expiry", "exit_date")]
    found = query(folder, f"from {table}")[expected.columns].astype(dict.fromkeys(dates, str))
    if table != "option_returns":
        found = found[found["formation_date"].isin(expected["formation_date"])]
    pd.testing.assert_frame_equal(
        *(rows.sort_values(KEY, ignore_index=True) for rows in (found, expected)), check_dtype=False, atol=1e-9, rtol=0
    )


def test_hedging_cases(tmp_path):
    folder = writable_copy(SHARED / "cases/hedging", tmp_path)
    build(folder, "option_returns")
    assert_same(folder, "filter_verdicts", "expected_filters.csv")
    assert_same(folder, "option_returns", "expected_returns.csv")
    reasons = query(folder, "select underlying, list(distinct exit_reason) as reasons from option_returns group by all")
    reasons = reasons.set_index("underlying")["reasons"].map(set)
    assert reasons["100004"] == {"exercise", "expiry", "period_end"}
    assert reasons["100006"] == {"vanished"}


@pytest.fixture(scope="module")
def us15(tmp_path_factory):
    folder = writable_copy(SHARED / "data/us15", tmp_path_factory.mktemp("us15"))
    build(folder)
    return folder


def test_us15_by_week(us15):
    assert_same(us15, "option_returns", "expected_returns_week.csv")
    assert query(us15, "select count(*) as n from quotes")["n"].item() == 625_205


def test_us15_reaches_forecasts_and_a_report(us15):
    dates = query(us15, "select distinct formation_date::varchar as day from forecasts order by day")["day"]
    assert list(dates) == ["2026-07-31", "2026-08-07", "2026-08-14", "2026-08-21"]
    assert len(query(us15, "from portfolio_returns where ret is not null")) == 3 * 18 * 11
    page = (us15 / "report.html").read_text(encoding="utf-8")
    assert "three periods support no inference" in page
    assert "no dividend source" in page
    assert "simulated" not in page


def test_us15_by_month(us15, tmp_path):
    folder = shutil.copytree(us15, tmp_path / "monthly")
    edit(folder / "optret.toml", '"week"', '"month"')
    build(folder, "option_returns")
    assert_same(folder, "option_returns", "expected_returns_month.csv")
