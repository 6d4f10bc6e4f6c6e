from datetime import date

import numpy as np
import pytest

from optret_assets.sources.simulated import dynamics
from optret_assets.sources.simulated.listing import Exchange
from optret_assets.sources.simulated.months import Month
from optret_assets.sources.simulated.stocks import stock_months
from optret_assets.sources.simulated.truth import expected_exit_price
from optret_assets.sources.simulated.valuation import value_contracts


@pytest.fixture(scope="module")
def holding():
    """One period of many independent stocks, by contract, as shares of the stock's price at formation."""
    rng, first = np.random.default_rng(0), Month.of(date(2016, 3, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dynamics, "COMMON_RETURN_SHARE", 0.0)
        patch.setattr(dynamics, "COMMON_VOLATILITY_SHARE", 0.0)
        formed, held = stock_months(rng, 4000, [first, first + 1])
    contracts = Exchange(rng, strikes=3).open_month(formed)
    undisturbed = (formed.secid == held.secid) & held.listed[-1] & (held.owed[0] == 0)
    contracts = contracts[undisturbed[contracts["stock"]] & (contracts["expiry_month"] > first.number)]
    start, end = value_contracts(formed, contracts, "strong"), value_contracts(held, contracts, "strong")

    exit_cell = (np.minimum(end.days_left[0], len(end.spot) - 1), np.arange(len(contracts)))
    scale = end.split_factor[exit_cell] / start.split_factor[-1] / start.spot[-1]
    fair_start = start.price(start.fair_deviation)[-1] / start.spot[-1]
    fair_end = end.price(end.fair_deviation)[exit_cell] * scale
    return {
        "stock": contracts["stock"],
        "side": start.side,
        "days_left": start.days_left[-1],
        "stock_return": end.spot[exit_cell] * scale - 1,
        "fair_gain": fair_end - fair_start,
        "opening_gap": start.price(start.priced_deviation)[-1] / start.spot[-1] - fair_start,
        "closing_gap": end.price(end.priced_deviation)[exit_cell] * scale - fair_end,
        "expected_gap": expected_exit_price(formed, contracts, start, "strong") / start.spot[-1] - fair_start,
    }


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("shortest", "longest"), [(1, 21), (22, 60), (61, 200)])
def test_fair_values_gain_nothing(holding, side, shortest, longest):
    chosen = (holding["side"] == side) & (shortest <= holding["days_left"]) & (holding["days_left"] <= longest)
    gain = (holding["fair_gain"] - side * 0.5 * holding["stock_return"])[chosen]
    by_stock = np.bincount(holding["stock"][chosen], gain)

    assert abs(by_stock.sum()) < 4 * np.sqrt((by_stock**2).sum())


def test_the_expected_gain_from_the_gap_is_realized(holding):
    expected = holding["expected_gap"] - holding["opening_gap"]
    realized = holding["closing_gap"] - holding["opening_gap"]

    assert np.polyfit(expected, realized, 1)[0] == pytest.approx(1, abs=0.04)


def test_no_gap_is_left_at_expiry(holding):
    expires = holding["days_left"] <= 21

    np.testing.assert_allclose(holding["expected_gap"][expires], 0, atol=1e-12)
    np.testing.assert_allclose(holding["closing_gap"][expires], 0, atol=1e-8)
