"""One wrong bid, ask or close must not become a return."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from optret_assets_tests import retail
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.retail import DAYS, EXPIRY

STOCKS = 150
# Two points of return. The model stands in for a lost quote, so the bound is set by a day's change in volatility, which
# here is one point, and by the spreads, which are 4% of the mid.
BOUND = 0.02
FORMED = "2021-02-26"
HELD = [day for day in DAYS if FORMED < str(day) <= "2021-03-05"]


def clean_stock(rng):
    steps = pd.DataFrame({"date": DAYS, "spot": (100 * np.exp(rng.normal(0, 0.02, len(DAYS)).cumsum())).round(2)})
    steps["level"] = 0.35 + rng.normal(0, 0.01, len(DAYS)).cumsum()
    terms = pd.DataFrame([(k, c) for k in range(80, 125, 5) for c in (True, False)], columns=["strike", "is_call"])
    rows = steps.merge(terms, how="cross")
    side, years = np.where(rows.is_call, 1, -1), np.array([(EXPIRY - day).days / 365 for day in rows.date])
    deviation = (rows.level - 0.2 * np.log(rows.strike / rows.spot)) * np.sqrt(years)
    d1 = np.log(rows.spot / rows.strike) / deviation + deviation / 2
    value = side * (rows.spot * norm.cdf(side * d1) - rows.strike * norm.cdf(side * (d1 - deviation)))
    time_value = value - np.maximum(side * (rows.spot - rows.strike), 0)
    mid = value + 0.01 * time_value * rng.normal(size=len(rows))
    half = np.maximum(0.02 * mid, 0.025)
    quotes = rows.assign(bid=(mid - half).clip(lower=0).round(2), ask=(mid + half).round(2))
    return quotes.drop(columns="level").assign(expiry=EXPIRY, volume=5, open_interest=100)


def corrupted(quotes, rng):
    field = rng.choice(["bid", "ask", "spot"])
    factor = rng.choice([10, 30, 100, 1e4]) ** rng.choice([1, -1])
    # The last day is drawn half of the time, since only its value enters the return in full.
    is_hit = quotes.date == (HELD[-1] if rng.random() < 0.5 else HELD[rng.integers(len(HELD))])
    if field != "spot":
        is_hit = quotes.index == rng.choice(quotes.index[is_hit])
    return quotes.assign(**{field: quotes[field].mask(is_hit, quotes[field] * factor)})


def test_no_return_moves_beyond_the_bound(tmp_path):
    rng, stocks = np.random.default_rng(0), []
    for number in range(STOCKS):
        quotes = clean_stock(rng).query("date <= @HELD[-1]")
        stocks += [quotes.assign(underlying=f"C{number}X"), corrupted(quotes, rng).assign(underlying=f"W{number}X")]
    folder = retail.write(tmp_path, pd.concat(stocks))
    edit(folder / "optret.toml", '"vendor"', '"computed"')
    build(folder, "option_returns")
    returns = query(
        folder,
        f"""pivot (
            select contract_id[2:] as contract, underlying[1] as copy, ret from option_returns
            where formation_date = '{FORMED}'
        ) on copy using first(ret)""",
    )
    assert len(returns) > 12 * STOCKS
    moves = (returns["W"] - returns["C"]).abs()
    assert moves.notna().all()
    assert moves.max() < BOUND
    assert (moves > 0).sum() > STOCKS  # the corruptions reached the positions
