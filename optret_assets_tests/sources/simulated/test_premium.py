import numpy as np
import pytest

from optret_assets.sources.simulated.premium import HUMP_MEAN, gap, hump, tilts
from optret_assets.sources.simulated.traits import DRIVERS, MOMENTUM_MONTHS, Drivers, Normal

DRAWS = 100_000


def gaps(drivers, side, distance, premium="strong"):
    stocks = np.arange(drivers.values.shape[1])
    traits = drivers.traits(stocks, np.full(len(stocks), 7), np.full(len(stocks), side))
    return gap(tilts(traits, premium), side, 0.35, distance)


@pytest.mark.parametrize(("seed", "side"), [(0, 1.0), (1, -1.0), (2, 1.0), (3, -1.0)])
def test_the_gap_of_uncertain_inputs_is_the_mean_over_their_draws(seed, side):
    rng = np.random.default_rng(seed)
    today = Drivers(rng.normal(size=(DRIVERS, 1)).repeat(DRAWS, axis=1), np.full((MOMENTUM_MONTHS, DRAWS), 0.03))
    forecast = today.forecast(np.full(DRAWS, -0.1))
    distance = rng.normal()

    drawn = gaps(forecast.realize(rng), side, Normal(rng.normal(distance, 0.6, DRAWS)))
    expected = gaps(forecast, side, Normal(distance, 0.6**2))[0]

    assert drawn.mean() == pytest.approx(expected, abs=4 * drawn.std() / np.sqrt(DRAWS))


def test_the_hump_is_centred_by_its_mean():
    assert hump(Normal(np.random.default_rng(0).normal(size=DRAWS))).mean() == pytest.approx(HUMP_MEAN, abs=0.01)


@pytest.mark.parametrize(("premium", "limit"), [("none", 0.0), ("paper", 0.2), ("strong", 0.5)])
def test_the_gap_is_bounded_however_extreme_the_traits(premium, limit):
    rng = np.random.default_rng(0)
    drivers = Drivers(rng.normal(0, 3, (DRIVERS, DRAWS)), rng.normal(0, 0.3, (MOMENTUM_MONTHS, DRAWS)))

    assert np.abs(gaps(drivers, -1.0, Normal(rng.normal(size=DRAWS)), premium)).max() <= limit
