from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import norm

from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.sources.smiles import computed_surface
from optret_assets.sources.tables import SURFACE
from optret_assets_tests.plans import plan_for
from optret_assets_tests.staged import Staged

PLAN = plan_for(date(2021, 2, 1), date(2021, 3, 31))
EARLIER, FORMATION = date(2021, 3, 30), date(2021, 3, 31)
SPOT = 80.0
LISTED = (16, 51, 79, 107, 170, 261, 443, 807)
DENSE = np.arange(20, 260, 2.0)
ALL_DAYS = [30, 60, 91, 122, 152, 182, 273, 365, 547, 730]


def _build(task):
    task.provide_periods(task.formed())
    return computed_surface(task)


INPUTS = (Input("quotes"), Input("stocks"), Input("zero_rates"), Input("dividends", (-12, 0)), Input("events"))
STEP = Step(SURFACE, "sources", Axis.MONTHS, _build, INPUTS)


def rate(days):
    return 0.02 + 0.00002 * days


def forward(days, dividend=0.0):
    """The dividend goes ex after 40 days, and every 52 weeks from then."""
    paid = sum((days >= ex) * dividend * np.exp(-rate(ex) * ex / 365) for ex in (40, 404, 768))
    return (SPOT - paid) * np.exp(rate(days) * days / 365)


def true_iv(strike, days, is_call, dividend=0.0):
    """Skewed, curved and rising with maturity; puts are two points dearer than calls."""
    years = days / 365
    level = 0.36 - 0.08 * np.exp(-2 * years)
    distance = np.log(strike / forward(days, dividend)) / (level * np.sqrt(years))
    return level * (1 - 0.18 * np.tanh(distance / 1.5) + 0.15 * (np.hypot(1, distance / 1.5) - 1)) + 0.02 * (
        1 - is_call
    )


def true_delta(strike, days, is_call, dividend=0.0):
    deviation = true_iv(strike, days, is_call, dividend) * np.sqrt(days / 365)
    return norm.cdf(np.log(forward(days, dividend) / strike) / deviation + deviation / 2) - (1 - is_call)


def chain(listed=LISTED, strikes=DENSE, day=FORMATION, underlying="A", dividend=0.0):
    rows = pd.MultiIndex.from_product([listed, strikes, [True, False]], names=["days", "strike", "is_call"])
    rows = rows.to_frame(index=False)
    terms = (rows.strike, rows.days, rows.is_call, dividend)
    return rows.assign(
        date=day,
        underlying=underlying,
        expiry=[day + timedelta(days) for days in rows.days],
        iv=true_iv(*terms),
        delta=true_delta(*terms),
        bid=1.0,
        ask=1.05,
        is_standard=True,
    )


def surface(*chains, threads=1, **frames):
    quotes = pd.concat(chains)
    days = np.arange(1096)
    curves = pd.concat(pd.DataFrame({"date": day, "days": days, "rate": rate(days)}) for day in (EARLIER, FORMATION))
    stocks = quotes[["date", "underlying"]].drop_duplicates().assign(close=SPOT)
    tables = {"quotes": quotes, "stocks": stocks, "zero_rates": curves} | frames
    return Staged(PLAN, threads, **tables).build(STEP, "2021-03")


def errors(found, dividend=0.0):
    """Of the volatility, and of the strike as a share of the true one."""

    def true_strike(days, delta):
        return brentq(lambda strike: true_delta(strike, days, delta > 0, dividend) - delta / 100, 10, 400)

    strikes = np.array([true_strike(row.days, row.delta) for row in found.itertuples()])
    return (found.iv - true_iv(strikes, found.days, found.delta > 0, dividend)).abs(), (
        found.strike / strikes - 1
    ).abs()


def test_recovers_a_skewed_and_sloped_surface():
    found = surface(chain(listed=ALL_DAYS))
    iv_error, strike_error = errors(found)
    assert len(found) == 2 * (10 + 5 * 8)
    assert iv_error.max() < 0.002
    assert iv_error.mean() < 0.0007
    assert strike_error.max() < 0.003


def test_stays_close_between_listed_expiries():
    # The true total variance is convex in time, which alone costs 0.0034 at 30 days.
    iv_error, strike_error = errors(surface(chain()))
    assert iv_error.max() < 0.004
    assert strike_error.max() < 0.003


def test_the_smile_is_given_on_formation_dates_only_and_leaves_the_centre_alone():
    found = surface(chain(), chain(day=EARLIER))
    earlier, formation = (found[found.date == pd.Timestamp(day)] for day in (EARLIER, FORMATION))
    assert list(zip(earlier.days, earlier.delta, strict=True)) == [(days, d) for days in ALL_DAYS for d in (-50, 50)]
    wings = formation[formation.delta.abs() < 50]
    assert set(wings.days) == {30, 91, 182, 273, 365}
    assert set(wings.delta.abs()) == set(range(10, 50, 5))
    assert list(formation[formation.delta.abs() == 50].iv) == list(earlier.iv)


def test_noise_and_junk_barely_move_it():
    rng = np.random.default_rng(1)
    quotes = chain()
    junk = np.where(rng.random(len(quotes)) < 0.1, rng.choice([0.2, 0.5, 2, 5], len(quotes)), 1)
    iv_error, _ = errors(surface(quotes.assign(iv=quotes.iv * junk * rng.normal(1, 0.01, len(quotes)))))
    assert iv_error.max() < 0.01
    assert iv_error.mean() < 0.002


def test_three_strikes_an_expiry_give_the_level_and_the_skew():
    found = surface(chain(strikes=[75.0, 80.0, 85.0], listed=(30, 60, 91)))
    iv_error, _ = errors(found)
    assert iv_error[found.delta.abs() == 50].max() < 0.002
    assert iv_error.max() < 0.025
    iv = found[found.days == 30].set_index("delta").iv
    assert iv[-25] - iv[-50] > 0.015
    assert iv[25] - iv[50] < -0.015


@pytest.mark.parametrize("spoiled", [75.0, 80.0, 85.0])
def test_one_wild_quote_in_three_is_outvoted(spoiled):
    quotes = chain(strikes=[75.0, 80.0, 85.0], listed=(30,))
    found = surface(quotes.assign(iv=quotes.iv.where(quotes.strike != spoiled, 1.5)))
    assert errors(found)[0][found.delta.abs() == 50].max() < 0.01


def test_maturities_reach_only_so_far_past_the_longest_expiry():
    reach = {3: 30, 29: 30, 45: 91, 90: 91, 150: 365, 240: 365, 600: 730}
    found = surface(*(chain(listed=(longest,), underlying=str(longest)) for longest in reach))
    for longest, last in reach.items():
        own = found[(found.underlying == str(longest)) & (found.delta == 50)]
        assert list(own.days) == [days for days in ALL_DAYS if days <= last]
        assert np.ptp(own.iv) < 1e-12


def test_total_variance_is_linear_between_expiries():
    quotes = chain(listed=(20, 50))
    found = surface(quotes.assign(iv=np.where(quotes.days == 20, 0.5, 0.4)))
    expected = np.sqrt((0.5**2 * 20 * 2 / 3 + 0.4**2 * 50 / 3) / 30)
    assert found[found.days == 30].iv.to_numpy() == pytest.approx([expected] * 18)


def test_a_lone_quote_gives_its_own_side_a_level_and_no_smile():
    quote = chain(listed=(3,), strikes=[50.0]).query("is_call")
    found = surface(quote)
    assert list(zip(found.days, found.delta, strict=True)) == [(30, 50)]
    assert found.iv.item() == pytest.approx(quote.iv.item())


def test_unusable_quotes_and_poor_expiries_change_nothing():
    other = chain(listed=(29,)).assign(iv=0.9)
    ignored = (
        other.assign(bid=0.0),
        other.assign(ask=1.0),
        other.assign(is_standard=False),
        other.assign(delta=np.nan),
        other.assign(iv=1e-5),
        other.assign(underlying="SPX", is_index=True, is_standard=False),
        other[~other.delta.abs().between(0.1, 0.9)],
        chain(listed=(0, 4)).assign(iv=0.9),
    )
    good = chain(listed=(51, 79))
    pd.testing.assert_frame_equal(surface(good, *ignored), surface(good), check_exact=True)


def test_only_dividends_known_on_the_day_lower_the_forward():
    paid = {"underlying": "A", "ex_date": FORMATION + timedelta(40), "kind": "regular", "amount": 4.0}
    dividends = pd.DataFrame([paid | {"known_date": FORMATION}])
    iv_error, strike_error = errors(surface(chain(ALL_DAYS, dividend=4.0), dividends=dividends), dividend=4.0)
    assert iv_error.max() < 0.002
    assert strike_error.max() < 0.003
    earlier = chain(day=EARLIER)
    pd.testing.assert_frame_equal(surface(earlier, dividends=dividends), surface(earlier), check_exact=True)


def test_a_chain_does_not_depend_on_other_rows_their_order_or_the_threads():
    own = chain(day=EARLIER)
    crowd = pd.concat([own, chain(), chain(day=EARLIER, underlying="B", listed=(9, 40))]).sample(frac=1, random_state=0)
    found = surface(crowd, threads=2)
    found = found[(found.underlying == "A") & (found.date == pd.Timestamp(EARLIER))]
    pd.testing.assert_frame_equal(found, surface(own), check_exact=True)


def test_no_quotes_or_no_stock_price_give_no_rows():
    assert Staged(PLAN).build(STEP, "2021-03").empty
    assert surface(chain(), stocks=pd.DataFrame({"date": [FORMATION], "underlying": "A"})).empty
