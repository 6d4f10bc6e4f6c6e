"""Prices from QuantLib at a known volatility must give that volatility and QuantLib's Greeks back."""

from typing import NamedTuple

import numpy as np
import pytest
import QuantLib

from optret_assets.pricing.greeks import Dividends, Greeks, implied_greeks

SPOT = 100.0
TODAY = QuantLib.Date(2, 1, 2024)
DAY_COUNT = QuantLib.Actual365Fixed()
CALL, PUT = True, False


class Case(NamedTuple):
    is_call: bool
    strike: float
    days: int
    volatility: float
    rate: float = 0.05
    ex_days: tuple[int, ...] = ()
    dividend: float = 1.0


AMERICAN = {
    "put, one day": Case(PUT, 100, 1, 0.3),
    "put, at the money": Case(PUT, 100, 45, 0.3),
    "put, out of the money": Case(PUT, 85, 45, 0.3),
    "put, deep in the money": Case(PUT, 125, 90, 0.3),
    "put, above the European ceiling": Case(PUT, 200, 730, 3.0),
    "put, two years": Case(PUT, 120, 730, 0.25),
    "put, two years at 5%": Case(PUT, 100, 730, 0.05),
    "put, one month at 300%": Case(PUT, 150, 30, 3.0),
    "put, ex-date tomorrow": Case(PUT, 110, 60, 0.25, ex_days=(1,)),
    "put, eight dividends": Case(PUT, 115, 730, 0.3, ex_days=tuple(range(40, 730, 91))),
    "call, ex-date tomorrow": Case(CALL, 92, 30, 0.25, ex_days=(1,)),
    "call, ex-date tomorrow, one year": Case(CALL, 85, 365, 0.25, 0.01, (1, 92, 183, 274), 1.5),
    "call, ex-date the day before expiry": Case(CALL, 98, 45, 0.25, ex_days=(44,)),
    "call, two dividends on a day": Case(CALL, 95, 45, 0.25, ex_days=(20, 20)),
    "call, special dividend": Case(CALL, 90, 90, 0.4, ex_days=(30,), dividend=15.0),
    "call, zero rate": Case(CALL, 90, 180, 0.2, 0.0, (60, 151)),
    "call, negative rate": Case(CALL, 80, 365, 0.2, -0.01),
}

EUROPEAN = {
    "call": Case(CALL, 105, 45, 0.3),
    "call, one day": Case(CALL, 100, 1, 0.05),
    "call, far out of the money": Case(CALL, 160, 30, 0.3),
    "call, zero rate": Case(CALL, 60, 730, 3.0, 0.0),
    "put, zero rate": Case(PUT, 120, 200, 0.4, 0.0),
    "put, negative rate": Case(PUT, 95, 90, 0.2, -0.005),
}


@pytest.fixture(autouse=True)
def _evaluation_date():
    with QuantLib.SavedSettings():
        QuantLib.Settings.instance().evaluationDate = TODAY
        yield


def process(case):
    volatility = QuantLib.BlackConstantVol(TODAY, QuantLib.NullCalendar(), case.volatility, DAY_COUNT)
    return QuantLib.BlackScholesProcess(
        QuantLib.QuoteHandle(QuantLib.SimpleQuote(SPOT)),
        QuantLib.YieldTermStructureHandle(QuantLib.FlatForward(TODAY, case.rate, DAY_COUNT)),
        QuantLib.BlackVolTermStructureHandle(volatility),
    )


def option(case, exercise, engine):
    kind = QuantLib.Option.Call if case.is_call else QuantLib.Option.Put
    result = QuantLib.VanillaOption(QuantLib.PlainVanillaPayoff(kind, case.strike), exercise)
    result.setPricingEngine(engine)
    return result


def european(case):
    exercise = QuantLib.EuropeanExercise(TODAY + case.days)
    return option(case, exercise, QuantLib.AnalyticEuropeanEngine(process(case)))


def american(case, time_steps=1000, nodes=600):
    dividends = QuantLib.DividendVector([TODAY + day for day in case.ex_days], [case.dividend] * len(case.ex_days))
    engine = QuantLib.FdBlackScholesVanillaEngine.make(
        process(case),
        dividends=dividends,
        tGrid=time_steps,
        xGrid=nodes,
        schemeDesc=QuantLib.FdmSchemeDesc.TrBDF2(),
        cashDividendModel=QuantLib.FdBlackScholesVanillaEngine.Escrowed,
    )
    return option(case, QuantLib.AmericanExercise(TODAY, TODAY + case.days), engine)


def solve(case, price):
    count = len(case.ex_days)
    dividends = Dividends(np.array([0]), np.array([count]), np.array(case.ex_days) / 365, np.full(count, case.dividend))
    columns = implied_greeks(
        price=price,
        spot=SPOT,
        strike=case.strike,
        years=case.days / 365,
        rate=case.rate,
        is_call=case.is_call,
        dividends=dividends,
    )
    return Greeks(*(column.item() for column in columns))


@pytest.mark.parametrize("case", EUROPEAN.values(), ids=EUROPEAN)
def test_closed_form_where_early_exercise_is_worthless(case):
    reference = european(case)
    expected = (case.volatility, reference.delta(), reference.gamma(), reference.vega(), reference.theta())
    assert solve(case, reference.NPV()) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("case", AMERICAN.values(), ids=AMERICAN)
def test_volatility_delta_and_gamma_match_finite_differences(case):
    reference = american(case)
    greeks = solve(case, reference.NPV())
    assert greeks.iv == pytest.approx(case.volatility, abs=0.001)
    assert greeks.delta == pytest.approx(reference.delta(), abs=0.001)
    assert greeks.gamma == pytest.approx(reference.gamma(), rel=0.02)


@pytest.mark.parametrize(
    "case",
    [
        Case(PUT, 100, 90, 0.3),
        Case(PUT, 120, 180, 0.3),
        Case(PUT, 105, 180, 0.3, ex_days=(50, 141), dividend=3.0),
        Case(CALL, 90, 180, 0.3, ex_days=(50, 141), dividend=3.0),
    ],
)
def test_vega_and_theta_match_repricing(case):
    def value(volatility=case.volatility, days_later=0):
        ex_days = tuple(day - days_later for day in case.ex_days)
        moved = case._replace(volatility=volatility, days=case.days - days_later, ex_days=ex_days)
        return american(moved, time_steps=300, nodes=400).NPV()

    greeks = solve(case, value())
    assert greeks.vega == pytest.approx(
        (value(case.volatility + 0.01) - value(case.volatility - 0.01)) / 0.02, rel=0.02
    )
    assert greeks.theta == pytest.approx((value(days_later=1) - value(days_later=-1)) * 365 / 2, rel=0.02)


def test_call_collects_a_dividend_that_goes_ex_on_the_expiry_day():
    # It is exercised just before the drop, so it is a European call on the risky stock, struck lower.
    case = Case(CALL, 100, 30, 0.3, rate=0.0, ex_days=(30,), dividend=2.0)
    scale = (SPOT - case.dividend) / SPOT
    twin = european(case._replace(strike=(case.strike - case.dividend) / scale))
    greeks = solve(case, scale * twin.NPV())
    assert greeks.iv == pytest.approx(case.volatility, abs=1e-4)
    assert greeks.delta == pytest.approx(twin.delta(), abs=1e-4)


def test_put_gains_from_a_dividend_that_goes_ex_on_the_expiry_day():
    case = Case(PUT, 100, 30, 0.3, rate=0.0, ex_days=(30,), dividend=2.0)
    scale = (SPOT - case.dividend) / SPOT
    twin = european(case._replace(strike=case.strike / scale))
    assert solve(case, scale * twin.NPV()).iv == pytest.approx(case.volatility, rel=1e-7)
