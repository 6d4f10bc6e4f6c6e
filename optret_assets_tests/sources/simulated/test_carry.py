"""The interest rate and the borrow fees."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy.stats import norm

from optret_assets.sources.simulated import dynamics
from optret_assets.sources.simulated.fees import draw_fees
from optret_assets.sources.simulated.listing import Exchange
from optret_assets.sources.simulated.months import Month
from optret_assets.sources.simulated.stocks import stock_months
from optret_assets.sources.simulated.truth import expected_exit_price
from optret_assets.sources.simulated.valuation import value_contracts
from optret_assets_tests.sources.simulated.exports import PLAIN, SHAPE, SP500, row, rows, write
from optret_assets_tests.sources.simulated.hedging import hedged_returns

RATE = 0.06
MARKET = replace(SHAPE, first_month=date(2016, 3, 1), months=3)
MARCH = Month.of(MARKET.first_month)
NO_DIVIDENDS = "secid not in (select secid from distributions where distr_type = 1)"
COSTLY = "(select underlying from borrow_fees where fee > 0)"


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return write(tmp_path_factory.mktemp("carry"), MARKET, premium="none", rate=RATE)


def black_scholes(spot, strike, side, volatility, years):
    """The price and the delta."""
    deviation = volatility * np.sqrt(years)
    d1 = (np.log(spot / strike) + RATE * years) / deviation + deviation / 2
    delta = side * norm.cdf(side * d1)
    return delta * spot - side * strike * np.exp(-RATE * years) * norm.cdf(side * (d1 - deviation)), delta


def test_stocks_drift_at_the_rate_over_calendar_days():
    without, with_rate = (next(stock_months(np.random.default_rng(0), 20, [MARCH], rate)) for rate in (0, RATE))
    years = np.array([(day - date(2016, 2, 29)).days for day in MARCH.days])[:, None] / 365

    np.testing.assert_allclose(with_rate.close, without.close * np.exp(RATE * years), atol=0.0101)


def test_the_zero_curve_and_the_factors_have_the_rate(market):
    weekend, largest_error = row(
        market,
        f"""
        select max(rf) filter (date = '2016-03-07'), max(abs("return" - mktrf - rf))
        from factors_daily join secprd using (date) where secid = {SP500}
        """,
    )

    assert rows(market, "select distinct rate from zerocd") == [(6,)]
    assert weekend == pytest.approx(RATE * 3 / 365, abs=1e-6)
    assert largest_error < 2e-5


def test_put_call_parity_holds_at_the_rate_and_the_fee(market):
    pairs, costly_pairs, largest_error = row(
        market,
        f"""
        with pairs as (
            select secid, date, strike, (exdate - date) / 365 as years, calls.mid as call, puts.mid as put
            from (from quotes where cp_flag = 'C') as calls
            join (from quotes where cp_flag = 'P') as puts using (secid, date, exdate, strike)
        )
        select count(*), countif(fee > 0),
            max(abs(call - put - close * exp(-fee * years) + strike * exp(-{RATE} * years)))
        from pairs join stocks using (secid, date)
        join (select underlying as secid, date, fee from borrow_fees) using (secid, date)
        where {NO_DIVIDENDS} and call > greatest(close - strike, 0) + 0.01 and put > greatest(strike - close, 0) + 0.01
        """,
    )

    assert pairs > 10_000
    assert costly_pairs > 500
    assert largest_error < 0.0055


def test_no_stock_option_costs_less_than_exercise_pays(market):
    cheap = (
        "from quotes join stocks using (secid, date) where mid < if(cp_flag = 'C', 1, -1) * (close - strike) - 0.003"
    )

    assert rows(market, cheap) == []


def test_the_vendor_knows_the_rate_and_not_the_fee(market):
    q = market.sql(f"""
        select secid, close, strike, mid, impl_volatility, delta, (exdate - date) / 365 as years,
            if(cp_flag = 'C', 1, -1) as side
        from opprcd join secprd using (secid, date) where delta is not null and mid > 0.01 and {NO_DIVIDENDS}
    """).df()

    price, delta = black_scholes(q.close, q.strike, q.side, q.impl_volatility, q.years)

    assert (q.secid == SP500).any()
    np.testing.assert_allclose(price, q.mid, atol=0.003)
    np.testing.assert_allclose(delta, q.delta, atol=1e-4)


def test_each_strike_of_the_surface_has_its_delta_and_its_market_price(market):
    points = market.sql(f"from vsurfd join stocks using (secid, date) where {NO_DIVIDENDS}").df()
    _, delta = black_scholes(
        points.close, points.impl_strike, np.sign(points.delta), points.impl_volatility, points.days / 365
    )
    errors = rows(
        market,
        f"""
        select max(abs(quotes.impl_volatility / vsurfd.impl_volatility - 1))
        from quotes join vsurfd using (secid, date, cp_flag)
        where exdate = date + days::int and abs(strike / impl_strike - 1) < 0.002 and mid > 0.5
        group by secid in {COSTLY}
        """,
    )

    np.testing.assert_allclose(delta, points.delta / 100, atol=2e-4)
    assert len(errors) == 2
    assert np.max(errors) < 0.01


def test_the_surface_shows_the_puts_of_costly_stocks_as_dear(market):
    found = market.sql("""
        select avg(-sign(delta) * impl_volatility) * 2 as spread, any_value(fee) as fee
        from vsurfd join (select underlying as secid, date, fee from borrow_fees) using (secid, date)
        where days = 30 and abs(delta) = 50 group by secid
    """).df()

    # At the money, a fee f over t years moves each volatility by about f * sqrt(t * pi / 2).
    np.testing.assert_allclose(found.spread, found.fee * np.sqrt(2 * np.pi * 30 / 365), rtol=0.1, atol=0.002)


def test_every_listed_stock_has_a_fee_on_every_day(market):
    assert rows(market, "select date, underlying from borrow_fees order by all") == rows(
        market, "select date, secid from stocks order by all"
    )
    assert rows(market, "select underlying from borrow_fees group by all having count(distinct fee) != 1") == []


@pytest.mark.parametrize(("stocks", "costly"), [(3, 0), (40, 2), (120, 5), (1700, 68)])
def test_one_stock_in_twenty_five_is_costly(stocks, costly):
    fees = draw_fees(np.random.default_rng(0), stocks)

    assert np.count_nonzero(fees) == np.count_nonzero((fees >= 0.05) & (fees <= 0.3)) == costly


def test_fees_change_only_the_options_of_costly_stocks(tmp_path):
    shape = replace(MARKET, stocks=15, months=2)
    with_fees = write(tmp_path / "with", shape, noise=1)
    without = write(tmp_path / "without", shape, noise=1, borrow_fees=False)
    (costly,) = row(with_fees, f"select distinct * from {COSTLY}")

    assert rows(without, f"from {COSTLY}") == []
    for table in ("secprd", *PLAIN):
        assert rows(with_fees, f"from {table}") == rows(without, f"from {table}")
    for table in ("opprcd", "vsurfd", "truth join opprcd on contract_id = optionid::varchar and formation_date = date"):
        query = f"select secid, * from {table}"
        assert {changed[0] for changed in set(rows(with_fees, query)) ^ set(rows(without, query))} == {costly}


@pytest.fixture
def independent_stocks(monkeypatch):
    monkeypatch.setattr(dynamics, "COMMON_RETURN_SHARE", 0.0)
    monkeypatch.setattr(dynamics, "COMMON_VOLATILITY_SHARE", 0.0)


@pytest.mark.usefixtures("independent_stocks")
@pytest.mark.parametrize(("rate", "fee"), [(0.2, 0.0), (0.04, 0.2)])
def test_hedged_returns_have_the_mean_of_their_truth(rate, fee):
    months = stock_months(np.random.default_rng(0), 1500, [MARCH, MARCH + 1], rate, np.full(1500, fee))

    for side, returns in hedged_returns(months, "none").groupby("side"):
        errors = (returns.ret - returns.truth).groupby(returns.stock).sum()
        assert abs(errors.sum()) < 3 * np.sqrt((errors**2).sum())
        if fee:
            assert returns.truth.mean() == pytest.approx(side * fee * returns.hedge_years.mean(), rel=0.15)


@pytest.mark.usefixtures("independent_stocks")
@pytest.mark.parametrize(("rate", "fee", "side"), [(0.25, 0.0, -1), (0.0, 0.25, 1)])
def test_the_expected_exit_price_includes_the_floor_at_the_exercise_value(rate, fee, side):
    rng = np.random.default_rng(0)
    formed, held = stock_months(rng, 1500, [MARCH, MARCH + 1], rate, np.full(1500, fee))
    contracts = Exchange(rng, strikes=3).open_month(formed)
    undisturbed = held.listed[-1] & (formed.secid == held.secid) & (formed.split_factor[-1] == held.split_factor[-1])
    chosen = (contracts["side"] == side) & (contracts["expiry_month"] > MARCH.number + 3)
    contracts = contracts[chosen & (undisturbed & (held.owed[0] == 0))[contracts["stock"]]]
    start, end = value_contracts(formed, contracts, "none"), value_contracts(held, contracts, "none")

    surprise = (end.price(end.fair_deviation)[-1] - expected_exit_price(formed, contracts, start, "none")) / start.spot[
        -1
    ]
    excess_return = end.spot[-1] / start.spot[-1] - np.exp(rate * 29 / 365)
    hedged = surprise - np.polyfit(excess_return, surprise, 1)[0] * excess_return
    errors = np.bincount(contracts["stock"], hedged)

    assert abs(errors.sum()) < 3 * np.sqrt((errors**2).sum())


@pytest.mark.parametrize("noise", [0, 1])
def test_by_default_only_a_market_with_noise_has_costly_stocks(tmp_path, noise):
    market = write(tmp_path, replace(MARKET, months=1), noise=noise, borrow_fees=None)
    assert bool(rows(market, f"from {COSTLY}")) == bool(noise)
