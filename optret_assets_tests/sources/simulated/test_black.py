import numpy as np
import pytest
from scipy import stats

from optret_assets.sources.simulated import black


@pytest.mark.parametrize("side", [1.0, -1.0])
@pytest.mark.parametrize("strike", [70.0, 100.0, 125.0])
def test_the_price_is_the_mean_payoff_of_a_lognormal_stock(side, strike):
    law = stats.lognorm(s=0.3, scale=100 * np.exp(-(0.3**2) / 2))
    in_the_money = {"lb": strike} if side > 0 else {"ub": strike}

    price = black.payoff(100.0, strike, side) + black.time_value(100.0, strike, 0.3)

    assert price == pytest.approx(law.expect(lambda s: side * (s - strike), **in_the_money), abs=1e-6)


@pytest.mark.parametrize("guess_error", [0.05, 1.0, 5.0])
def test_the_implied_deviation_is_found_from_any_guess(guess_error):
    rng = np.random.default_rng(0)
    deviation = rng.uniform(0.01, 1.0, 2000)
    forward = np.full(2000, 50.0)
    strike = forward * np.exp(deviation * rng.uniform(-4, 4, 2000))
    value = black.time_value(forward, strike, deviation)

    solved = black.implied_deviation(forward, strike, value, guess_error * deviation)

    np.testing.assert_allclose(solved, deviation, rtol=1e-6)


def test_an_impossible_time_value_implies_nothing():
    forward, strike, guess = np.full(3, 50.0), np.full(3, 40.0), np.full(3, 0.2)

    assert np.isnan(black.implied_deviation(forward, strike, np.array([-0.1, 0.0, 40.0]), guess)).all()


@pytest.mark.parametrize("rate", [0.0, 0.08])
@pytest.mark.parametrize("side", [1.0, -1.0])
def test_greeks_are_the_derivatives_of_the_price(side, rate):
    def price(spot=50.0, volatility=0.4, years=0.3):
        discount = np.exp(-rate * years)
        return black.price(0.99 * spot / discount, 47.0, side, volatility * np.sqrt(years), discount)

    h = 1e-3
    differences = (
        (price(spot=50 + h) - price(spot=50 - h)) / (2 * h),
        (price(spot=50 + h) - 2 * price() + price(spot=50 - h)) / h**2,
        (price(volatility=0.4 + h) - price(volatility=0.4 - h)) / (2 * h),
        (price(years=0.3 - h) - price(years=0.3 + h)) / (2 * h),
    )

    found = black.greeks(50.0, 49.5 * np.exp(rate * 0.3), 47.0, side, 0.4 * np.sqrt(0.3), 0.3, rate)
    np.testing.assert_allclose(found, differences, 1e-4)
