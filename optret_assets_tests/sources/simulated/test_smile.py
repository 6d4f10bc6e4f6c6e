import numpy as np
import pytest

from optret_assets.sources.simulated import black, dynamics, smile

RUNGS = np.arange(len(dynamics.VOLATILITIES))


def fair_time_value(rungs, days, forward, strike):
    deviation = smile.fair_deviation(rungs, np.asarray(days), np.log(strike / forward))
    return black.time_value(forward, strike, deviation)


@pytest.fixture
def independent_stocks(monkeypatch):
    """Without common shocks, many stocks are as many independent draws."""
    monkeypatch.setattr(dynamics, "COMMON_RETURN_SHARE", 0.0)
    monkeypatch.setattr(dynamics, "COMMON_VOLATILITY_SHARE", 0.0)


def draw_prices(rung, days, paths):
    rng, rungs, log_price = np.random.default_rng(days), np.full(paths, rung), np.zeros(paths)
    last_day = rng.geometric(dynamics.BUYOUT_CHANCE / 21, paths)
    for day in range(1, days + 1):
        log_return, rungs = dynamics.draw_day(rng, rungs)
        log_price += log_return * (day <= last_day)
    return np.exp(log_price), rungs, last_day <= days


def assert_mean(draws, expected):
    assert draws.mean() == pytest.approx(expected, abs=4 * draws.std() / np.sqrt(len(draws)))


def test_a_stock_has_no_drift_on_any_rung():
    np.testing.assert_allclose(dynamics.transforms(np.array([0j, 1 + 0j])).sum(axis=0), 1, atol=1e-14)


def test_common_shocks_leave_a_stocks_own_law_alone():
    rng, rungs = np.random.default_rng(1), np.full(2, 18)
    returns = np.array([dynamics.draw_day(rng, rungs)[0] for _ in range(10_000)])

    assert np.corrcoef(returns.T)[0, 1] > 0.1
    assert_mean(np.cos(40 * returns[:, 0]), dynamics.transforms(np.array([40j]))[:, 18].sum().real)


@pytest.mark.usefixtures("independent_stocks")
@pytest.mark.parametrize(("rung", "days"), [(0, 1), (18, 1), (36, 3), (6, 15), (18, 40), (30, 170)])
def test_a_fair_price_is_the_mean_payoff_over_drawn_paths(rung, days):
    prices, _, _ = draw_prices(rung, days, paths=min(500_000, 4_000_000 // days))

    for distance in (-2, -1, 0, 1, 2):
        strike = np.exp(distance * dynamics.VOLATILITIES[rung] * np.sqrt(days / 252))
        payoffs = black.payoff(prices, strike, 1 if strike > 1 else -1)
        assert_mean(payoffs, fair_time_value(np.array(rung), days, 1.0, strike))


@pytest.mark.usefixtures("independent_stocks")
@pytest.mark.parametrize("strike", [0.8, 1.0, 1.25])
def test_a_hedged_fair_price_gains_nothing_over_a_month(strike):
    prices, rungs, bought_out = draw_prices(18, 21, paths=100_000)
    start = black.payoff(1.0, strike, 1) + fair_time_value(np.array(18), 120, 1.0, strike)
    end = black.payoff(prices, strike, 1) + ~bought_out * fair_time_value(rungs, 99, prices, strike)
    delta = np.polyfit(prices, end, 1)[0]

    assert_mean(end - delta * (prices - 1), start)


@pytest.mark.usefixtures("independent_stocks")
def test_a_fair_price_allows_for_buyouts(monkeypatch):
    # They are too rare for drawn paths to show, so this market has many, and a smile of its own.
    monkeypatch.setattr(dynamics, "BUYOUT_CHANCE", 0.5)
    monkeypatch.setattr(smile, "_table", smile._table.__wrapped__)
    prices, _, _ = draw_prices(18, 40, paths=50_000)

    assert_mean(black.payoff(prices, 1.0, 1), fair_time_value(np.array(18), 40, 1.0, 1.0))


@pytest.mark.parametrize("days", [1, 10, 60, smile.LONGEST_DAYS])
def test_call_prices_fall_with_the_strike_on_every_rung(days):
    plain = dynamics.VOLATILITIES[:, None] * np.sqrt(days / 252)
    strikes = np.exp(plain * np.arange(-8, 8, 0.25))

    calls = black.payoff(1.0, strikes, 1) + fair_time_value(RUNGS[:, None], days, 1.0, strikes)

    assert (np.diff(calls) < 1e-9).all()


def test_low_strikes_have_the_higher_volatility():
    low, central, high = smile.fair_deviation(np.array(18), np.array(21), np.array([-0.15, 0.0, 0.15]))

    assert low > central
    assert low > high
