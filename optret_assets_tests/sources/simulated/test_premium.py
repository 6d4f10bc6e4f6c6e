from datetime import date

import numpy as np
import pytest

from optret_assets.sources.simulated import dynamics
from optret_assets.sources.simulated.months import Month
from optret_assets.sources.simulated.premium import HUMP_MEAN, gap, hump, tilts
from optret_assets.sources.simulated.stocks import stock_months
from optret_assets.sources.simulated.traits import ATTENTION, DRIVERS, ILLIQUIDITY, MOMENTUM_MONTHS, Drivers, Normal
from optret_assets_tests.sources.simulated.hedging import between_share, hedged_returns

DRAWS = 100_000


def gaps(drivers, side, distance, premium="strong"):
    stocks = np.arange(drivers.values.shape[1])
    traits = drivers.traits(stocks, np.full(len(stocks), 7), np.full(len(stocks), side))
    return gap(tilts(traits, premium), side, 0.35, distance)


@pytest.mark.parametrize("premium", ["strong", "between"])
@pytest.mark.parametrize(("seed", "side"), [(0, 1.0), (1, -1.0), (2, 1.0), (3, -1.0)])
def test_the_gap_of_uncertain_inputs_is_the_mean_over_their_draws(seed, side, premium):
    rng = np.random.default_rng(seed)
    today = Drivers(rng.normal(size=(DRIVERS, 1)).repeat(DRAWS, axis=1), np.full((MOMENTUM_MONTHS, DRAWS), 0.03))
    forecast = today.forecast(np.full(DRAWS, -0.1), np.full(DRAWS, 0.8))
    distance = rng.normal()

    drawn = gaps(forecast.realize(rng), side, Normal(rng.normal(distance, 0.6, DRAWS)), premium)
    expected = gaps(forecast, side, Normal(distance, 0.6**2), premium)[0]

    assert drawn.mean() == pytest.approx(expected, abs=4 * drawn.std() / np.sqrt(DRAWS))


def test_the_hump_is_centred_by_its_mean():
    assert hump(Normal(np.random.default_rng(0).normal(size=DRAWS))).mean() == pytest.approx(HUMP_MEAN, abs=0.01)


@pytest.mark.parametrize(("premium", "limit"), [("none", 0.0), ("paper", 0.2), ("strong", 0.5), ("between", 0.5)])
def test_the_gap_is_bounded_however_extreme_the_traits(premium, limit):
    rng = np.random.default_rng(0)
    drivers = Drivers(rng.normal(0, 3, (DRIVERS, DRAWS)), rng.normal(0, 0.3, (MOMENTUM_MONTHS, DRAWS)))

    assert np.abs(gaps(drivers, -1.0, Normal(rng.normal(size=DRAWS)), premium)).max() <= limit


@pytest.fixture(scope="module")
def two_months():
    """Late enough for momentum to have its full history."""
    calendar = [Month.of(date(2016, 1, 1)) + offset for offset in range(7)]
    return list(stock_months(np.random.default_rng(0), 600, calendar))[-2:]


def test_the_between_premium_is_almost_linear_in_four_traits_of_the_stock(two_months):
    stocks = two_months[0]
    drivers = stocks.drivers
    volatility = np.log(dynamics.VOLATILITIES[stocks.opening_rung])
    traits = [volatility, drivers.values[ILLIQUIDITY], drivers.values[ATTENTION], drivers.past_returns.sum(axis=0)]
    design = np.column_stack([np.ones(len(volatility)), *(trait / trait.std() for trait in traits)])

    calls, puts = (gaps(drivers, side, Normal(0.0), "between") for side in (1.0, -1.0))
    slopes, (residual,), _, _ = np.linalg.lstsq(design, calls)

    np.testing.assert_array_equal(calls, puts)
    np.testing.assert_allclose(slopes[1:], [0.04, 0.04, 0.04, -0.04], atol=0.01)
    assert residual < 0.02 * len(calls) * calls.var()


@pytest.mark.parametrize(("premium", "least", "most"), [("strong", 0.05, 0.25), ("between", 0.6, 0.8)])
def test_the_share_of_the_truth_that_lies_between_stocks(two_months, premium, least, most):
    returns = hedged_returns(two_months, premium)

    assert least < between_share(returns) < most
    assert np.polyfit(returns.truth, returns.ret, 1)[0] == pytest.approx(1, abs=0.3)
