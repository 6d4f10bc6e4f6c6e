"""Properties of `implied_greeks` over seeded random quotes, and its handling of bad rows."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from optret_assets.pricing.black_scholes import european_valuation, european_volatility
from optret_assets.pricing.contract import escrowed_contract, floor_value, may_exercise_early
from optret_assets.pricing.greeks import Dividends, implied_greeks
from optret_assets.pricing.lattice import american_valuation

ROWS = 2000
SPOT = 100.0
GOOD_ROW = {"price": 5.0, "spot": SPOT, "strike": 100.0, "years": 0.25, "rate": 0.04}


def one_schedule(years, amount, quotes=1):
    return Dividends(np.zeros(quotes, np.int64), np.full(quotes, len(years)), np.array(years), np.array(amount))


def value(contract, volatility):
    valuation = american_valuation if may_exercise_early(contract) else european_valuation
    return valuation(contract, volatility).value


class Market:
    """Quotes from 1 day to 2 years and 5% to 300%, half of them with quarterly dividends, at model prices."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.years = np.round(np.exp(random.uniform(0, np.log(730), ROWS))) / 365
        self.volatility = np.exp(random.uniform(np.log(0.05), np.log(3), ROWS))
        distance = random.uniform(-3, 3, ROWS) * self.volatility * np.sqrt(self.years)
        self.strike = SPOT * np.exp(distance.clip(-1.5, 1.5))
        self.rate = random.choice([-0.005, 0.0, 0.01, 0.04, 0.08], ROWS)
        self.is_call = random.random(ROWS) < 0.5

        ex_days = np.arange(1, 92)[:, None] + 91 * np.arange(9)
        start = 9 * random.integers(0, 91, ROWS)
        stop = start + 9 * random.integers(0, 2, ROWS)
        ex_years, amount = ex_days.ravel() / 365, random.uniform(0.1, 1.5, ex_days.size)
        self.dividends = Dividends(start, stop, ex_years, amount)
        self.contracts = [
            escrowed_contract(is_call, SPOT, strike, years, rate, ex_years[own], amount[own])
            for is_call, strike, years, rate, own in zip(
                self.is_call, self.strike, self.years, self.rate, map(slice, start, stop), strict=True
            )
        ]
        self.floor = np.array([floor_value(contract) for contract in self.contracts])
        self.ceiling = np.where(self.is_call, SPOT, self.strike * np.exp(-self.rate.clip(max=0) * self.years))
        self.price = self.values(self.volatility)

    def values(self, volatility):
        return np.array(list(map(value, self.contracts, volatility)))

    def solve(self, price, rows=slice(None)):
        return implied_greeks(
            price=price[rows],
            spot=SPOT,
            strike=self.strike[rows],
            years=self.years[rows],
            rate=self.rate[rows],
            is_call=self.is_call[rows],
            dividends=replace(self.dividends, start=self.dividends.start[rows], stop=self.dividends.stop[rows]),
        )


@pytest.fixture(scope="module")
def market():
    return Market(seed=1)


def test_price_gives_its_volatility_back(market):
    has_time_value = market.price > market.floor + 0.005
    assert has_time_value.mean() > 0.7
    iv = market.solve(market.price).iv
    assert iv[has_time_value] == pytest.approx(market.volatility[has_time_value], rel=2e-4)


@pytest.mark.parametrize("deviation", [1e-3, 0.05, 1.0, 7.0])
@pytest.mark.parametrize("distance", [-10.0, -2.0, -0.1, 0.0, 0.1, 2.0, 10.0])
def test_the_european_volatility_is_found_to_rounding(deviation, distance):
    strike = SPOT * np.exp(distance * deviation)
    contract = escrowed_contract(distance > 0, SPOT, strike, 1.0, 0.0, np.empty(0), np.empty(0))
    price = european_valuation(contract, deviation).value
    assert european_volatility(contract, price) == pytest.approx(deviation, rel=1e-11)


def test_any_price_inside_the_bounds_is_solved_and_repriced(market):
    share = np.exp(np.random.default_rng(2).uniform(np.log(1e-4), np.log(0.8), ROWS))
    price = market.floor + share * (market.ceiling - market.floor)
    assert market.values(market.solve(price).iv) == pytest.approx(price, rel=2e-4, abs=1e-3)


def test_greeks_have_their_signs(market):
    rows = market.price > market.floor + 0.005
    _, delta, gamma, vega, theta = market.solve(market.price, rows)
    size = np.where(market.is_call[rows], delta, -delta)
    assert np.all((size > 0) & (size <= 1) & (gamma > 0) & (vega > 0))
    # An option that is waiting for a dividend can gain as it nears; no other can.
    has_dividends = (market.dividends.start < market.dividends.stop)[rows]
    assert np.all(theta[~has_dividends] < 0)


def test_volatility_rises_with_price(market):
    price = np.maximum(market.price, market.floor + 0.01)
    rows = price + 0.05 < market.floor + 0.8 * (market.ceiling - market.floor)
    assert np.all(market.solve(price + 0.05, rows).iv > market.solve(price, rows).iv)


def test_prices_at_or_beyond_the_bounds_are_unsolved(market):
    for price in (market.floor - 0.01, market.floor, market.ceiling, market.ceiling + 0.01):
        assert np.isnan(market.solve(price)).all()


def test_each_row_depends_on_itself_alone(market):
    rows = np.random.default_rng(3).permutation(ROWS)[:300]
    np.testing.assert_array_equal(market.solve(market.price, rows), np.array(market.solve(market.price))[:, rows])


def test_dividends_after_the_expiry_are_ignored():
    late = implied_greeks(**GOOD_ROW, is_call=True, dividends=one_schedule([0.26, 0.5], [1.0, np.nan]))
    np.testing.assert_array_equal(late, implied_greeks(**GOOD_ROW, is_call=True))


def test_a_decimal_price_at_intrinsic_value_is_unsolved():
    assert 110.1 - 100 < 10.1
    assert np.isnan(implied_greeks(**GOOD_ROW | {"price": 10.1, "strike": 110.1}, is_call=False)).all()


@pytest.mark.parametrize("is_call", [True, False])
@pytest.mark.parametrize(
    ("name", "bad"),
    [
        *itertools.product(GOOD_ROW, [np.nan, np.inf, -np.inf]),
        *itertools.product(["price", "spot", "strike", "years"], [0.0, -1.0]),
    ],
)
def test_a_bad_input_spoils_only_its_row(name, bad, is_call):
    greeks = np.array(implied_greeks(**GOOD_ROW | {name: [bad, GOOD_ROW[name]]}, is_call=is_call))
    assert np.isnan(greeks[:, 0]).all()
    assert np.isfinite(greeks[:, 1]).all()


@pytest.mark.parametrize(
    ("years", "amount"),
    [
        ([0.1], [150.0]),
        ([0.1], [np.nan]),
        ([0.1], [-1.0]),
        ([np.nan], [1.0]),
        ([0.0], [1.0]),
        ([0.2, 0.1], [1.0, 1.0]),
    ],
)
def test_bad_dividends_leave_the_row_unsolved(years, amount):
    dividends = one_schedule(years, amount, quotes=2)
    assert np.isnan(implied_greeks(**GOOD_ROW, is_call=[True, False], dividends=dividends)).all()


def test_absurd_magnitudes_give_five_numbers_or_none():
    random = np.random.default_rng(4)
    sizes = [1e-300, 1e-12, 1e-4, 0.05, 1.0, 30.0, 1e9, 1e300]
    columns = {name: random.choice(sizes, ROWS) for name in GOOD_ROW}
    columns["rate"] *= random.choice([-1, 1], ROWS)
    dividends = one_schedule([1e-300, 1e-4, 1.0, 1e9], [1e-6] * 4, quotes=ROWS)
    greeks = np.array(implied_greeks(**columns, is_call=random.random(ROWS) < 0.5, dividends=dividends))
    assert np.all(np.isfinite(greeks).all(axis=0) | np.isnan(greeks).all(axis=0))


def test_no_quotes():
    assert np.shape(implied_greeks(**{name: [] for name in GOOD_ROW}, is_call=[])) == (5, 0)


@pytest.mark.parametrize(
    "change",
    [
        {"stop": np.array([2])},
        {"start": np.array([-1])},
        {"start": np.array([0, 0])},
        {"amount": np.array([1.0, 1.0])},
    ],
)
def test_dividend_ranges_that_do_not_line_up_are_refused(change):
    with pytest.raises(ValueError, match="Dividend"):
        implied_greeks(**GOOD_ROW, is_call=True, dividends=replace(one_schedule([0.1], [1.0]), **change))
