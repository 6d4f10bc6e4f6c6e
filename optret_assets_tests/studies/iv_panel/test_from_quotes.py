from datetime import date

import numpy as np
import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.studies.iv_panel.names import REALIZED
from optret_assets_tests.harness import build, query
from optret_assets_tests.markets import Market, closes

DAYS = NYSE.between(date(2021, 1, 19), date(2021, 3, 5))
WINDOWS = [4, 5, 6, 10, 12, 20, 30, 200]
PRICES = (100 * np.exp(np.random.default_rng(0).normal(0, 0.01, len(DAYS)).cumsum())).round(2)
SKIPPED = 15
CHAIN = [
    {"strike": 95, "volume": 1, "open_interest": 10, "iv": 0.3, "delta": 0.65, "bid": 7.9, "ask": 8.1},
    {"strike": 105, "volume": 2, "open_interest": 20, "iv": 0.3, "delta": 0.4},
    {"strike": 100, "volume": 4, "open_interest": -1, "iv": 0.4, "delta": -0.5, "is_call": False},
    {"strike": 120, "volume": 8, "open_interest": 80, "bid": 0, "delta": 0.1, "expiry": date(2021, 6, 18)},
    {"strike": 200, "volume": 16, "open_interest": 160, "contract_size": 10},
]


def panel_of(folder, days):
    folder.mkdir()
    prices = [None if n == SKIPPED else price for n, price in enumerate(PRICES)]
    quotes = [row | {"date": day} for day, price in zip(days, prices, strict=False) if price for row in CHAIN]
    Market(quotes, closes(*prices, days=days), days=days).write(folder)
    (folder / "vix.csv").write_text("date,close\n" + "".join(f"{day},{20 + n}\n" for n, day in enumerate(DAYS[:12])))
    with (folder / "optret.toml").open("a") as file:
        file.write(f"[sources.vix]\nfiles = 'vix.csv'\n[studies.iv-panel]\nrealized_days = {WINDOWS}\n")
    build(folder, "iv_panel")
    return query(folder, "from iv_panel where asset_id = 'ACME'").set_index("obs_date")


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    return panel_of(tmp_path_factory.mktemp("quotes") / "whole", DAYS)


def test_a_chain_is_summed_by_side(panel):
    expected = {"call_volume": 11, "put_volume": 4, "call_oi": 110, "put_oi": 0, "implied_vol_ref": 35}
    expected |= {"total_contracts": 4, "maturity_count": 2, "strike_dispersion": 25}
    np.testing.assert_allclose(panel[list(expected)], np.tile(list(expected.values()), (len(panel), 1)), rtol=1e-6)


def test_quotes_that_give_no_row_are_explained(tmp_path):
    with pytest.raises(OptretError, match="4 days of returns; options on an index do not count"):
        panel_of(tmp_path / "short", DAYS[:4])


def test_realized_volatility_needs_nine_tenths_of_its_window(panel):
    prices = pd.Series(PRICES, pd.DatetimeIndex(DAYS))
    returns = np.log(prices.drop(prices.index[SKIPPED])).diff().reindex(prices.index)
    windows = dict(zip(REALIZED, WINDOWS, strict=True))
    expected = pd.DataFrame({name: returns.rolling(n, -(-9 * n // 10)).std() for name, n in windows.items()})
    expected = 100 * np.sqrt(252) * expected.dropna(subset="realized_vol_short")
    assert list(panel.index) == list(expected.index)
    np.testing.assert_allclose(panel[list(REALIZED)].astype(float), expected, rtol=1e-9)


def test_the_vix_is_never_later_and_at_most_a_week_old(panel):
    assert panel.market_vol_index[["2021-01-25", "2021-02-03", "2021-02-08"]].tolist() == [24, 31, 31]
    assert panel.market_vol_index["2021-02-11":].isna().all()


def test_later_quotes_change_no_row(panel, tmp_path):
    shorter = panel_of(tmp_path / "shorter", DAYS[:24])
    assert len(shorter) > 10
    pd.testing.assert_frame_equal(shorter, panel[: len(shorter)])
