import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from optret_assets.pricing.egarch import egarch_volatilities
from optret_assets.pricing.newton import minimize
from optret_assets.pricing.pchip import interpolate_curves
from optret_assets.pricing.tail import tail_losses
from optret_assets_tests.characteristics.surface import reference

PUTS = reference.GRID[:500]
DELTAS = np.array([*range(-10, -50, -5), *range(50, 5, -5)])


def bounds_of(parts):
    return np.cumsum([0, *map(len, parts)])


def fit(*series):
    return np.split(egarch_volatilities(bounds_of(series), np.concatenate(series)), bounds_of(series)[1:-1])


def test_the_monotone_cubic_is_scipys():
    rng = np.random.default_rng(0)
    xs = [np.sort(rng.uniform(0.2, 3.3, rng.integers(3, 18))) for _ in range(300)]
    # Rounding makes flat stretches.
    ys = [rng.uniform(0.1, 1, len(x)).round(rng.integers(1, 4)) for x in xs]
    found = np.empty((len(xs), len(reference.GRID)))
    interpolate_curves(bounds_of(xs), np.concatenate(xs), np.concatenate(ys), reference.GRID, found)
    expected = [PchipInterpolator(x, y)(np.clip(reference.GRID, x[0], x[-1])) for x, y in zip(xs, ys, strict=True)]
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_newton_stops_at_bounds_leaves_saddles_and_reports_failure():
    def wells(problems, points):
        x, y = points.T
        hessian = np.zeros((len(x), 2, 2))
        hessian[:, 0, 0], hessian[:, 1, 1] = 12 * x**2 - 4, 2
        loss = (x**2 - 1) ** 2 + (y - problems) ** 2
        return loss, np.column_stack([4 * x * (x**2 - 1), 2 * (y - problems)]), hessian

    start = np.array([[0.01, 1.0], [-3.0, 0.0], [2.0, 0.0], [np.nan, 0.0]])
    points, loss = minimize(wells, start, np.array([-5.0, -5.0]), np.array([5.0, 1.5]))
    np.testing.assert_allclose(points, [[1, 0], [-1, 1], [1, 1.5], [np.nan, np.nan]], atol=2e-5)
    np.testing.assert_allclose(loss, [0, 0, 0.25, np.nan], atol=1e-9)


@pytest.mark.parametrize("xi", [-0.05, 1e-7, 0.2, 0.6])
def test_an_exact_pareto_tail_is_recovered(xi):
    beta, distance = 0.04, np.maximum(PUTS[400] - PUTS, 0)
    prices = 0.002 * (1 + xi * distance / beta) ** (1 - 1 / xi)
    assert tail_losses(PUTS, prices[None], PUTS[400:401]) == pytest.approx([beta / (1 - xi)], rel=1e-5)


def test_the_tail_fit_agrees_with_scipy_and_ignores_the_other_rows():
    rng = np.random.default_rng(1)
    rows = []
    for scale in [0.2, 0.5, *[1] * 10]:
        strikes, ivs = reference.random_smile(rng, 30, DELTAS)
        order = np.argsort(strikes)
        rows.append(reference.grid_prices(strikes[order] ** scale, ivs[order] * scale, 30, 0.03))
    prices, thresholds = np.array(rows), np.array([reference.moments(row, 30, 0.03)[3] for row in rows])
    found = tail_losses(PUTS, prices[:, :500], thresholds)
    assert found == pytest.approx(list(map(reference.tail_loss, prices, thresholds)), rel=1e-4)
    assert [tail_losses(PUTS, prices[[i], :500], thresholds[[i]]).item() for i in range(len(rows))] == list(found)


def test_a_tail_needs_two_puts_whose_prices_fall():
    falling = np.exp(20 * (PUTS - 1))
    prices = np.array([falling, falling, falling, np.zeros(500), np.ones(500)])
    found = tail_losses(PUTS, prices, np.array([PUTS[1], PUTS[0], -1, 0.8, 0.8]))
    # Two puts give one equation for two parameters. Every plausible shape is within 1% of the exponential's.
    np.testing.assert_allclose(found, [1 / 20, *[np.nan] * 4], rtol=0.01)


def test_egarch_reaches_the_peak_that_scipy_finds():
    rng = np.random.default_rng(2)
    series = [reference.simulated_returns(rng, days) for days in (252, 252, 252, 240, 200, 126)]
    for returns, found in zip(series, fit(*series), strict=True):
        expected = reference.egarch(returns)
        assert reference.gaussian_loss(returns, found) <= reference.gaussian_loss(returns, expected) + 1e-8
        np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_egarch_recovers_the_volatility_of_a_long_series():
    returns, path, h = [], [], 0.0
    for z in np.random.default_rng(3).standard_normal(20_000):
        path.append(0.02 * np.exp(h / 2))
        returns.append(path[-1] * z)
        h = 0.95 * h + 0.2 * (abs(z) - np.sqrt(2 / np.pi)) - 0.1 * z
    assert np.abs(fit(np.array(returns))[0] / path - 1).mean() < 0.02


def test_egarch_fits_awkward_series_each_on_its_own():
    rng = np.random.default_rng(4)
    series = rng.standard_t(3, (60, 252)) * 0.02
    series[::3, 100] = 1.5
    series[::4] *= rng.random(252) < 0.4
    together = fit(*series, np.full(252, 0.001), np.zeros(130))
    assert np.isfinite(together[:60]).all()
    assert np.isnan(np.concatenate(together[60:])).all()
    for i in range(0, 60, 5):
        np.testing.assert_array_equal(fit(series[i])[0], together[i])
