"""A simulated market of VIX futures, for a project that names no files."""

from datetime import date

import numpy as np
import pandas as pd

from optret_assets.market.calendar import NYSE
from optret_assets.studies.vix.contracts import monthly_expiry

FIRST_DAY, LAST_DAY = date(2017, 6, 1), date(2020, 12, 31)
DAY = 1 / 252
LEVEL = 17.0
# ln VIX is the sum of a fast and a slow factor. Each reverts to zero at its speed, a year.
SPEEDS, VOLATILITIES = np.array([12.0, 1.0]), np.array([1.1, 0.3])
PREMIUM = 0.2  # in logs: how far above its expected value a distant future trades
PREMIUM_SPEED = 4.0
NOISE = 0.001  # in logs, drawn anew for each settlement
LISTED_DAYS = 270


def market(seed: int, first: date = FIRST_DAY, last: date = LAST_DAY) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Settlements (date, expiry, settle) and closes (date, symbol, close).

    A future is the expected VIX at its expiry times a premium, which decays faster as the expiry nears.
    """
    rng, days = np.random.default_rng(seed), NYSE.between(first, last)
    shocks = rng.standard_t(6, (len(days), 4)) * np.sqrt(DAY * 4 / 6)
    factors = np.zeros((len(days), 2))
    for day in range(1, len(days)):
        factors[day] = factors[day - 1] * np.exp(-SPEEDS * DAY) + VOLATILITIES * shocks[day, :2]
    closes = {
        "VIX": LEVEL * np.exp(factors.sum(axis=1)),
        "SPY": 240 * np.exp(np.cumsum(0.08 * DAY - 0.12 * shocks[:, 0] + 0.1 * shocks[:, 2])),
        "TLT": 120 * np.exp(np.cumsum(0.04 * shocks[:, 0] + 0.12 * shocks[:, 3])),
    }
    prices = pd.DataFrame(closes, pd.Index(days, name="date")).round(2).melt(None, None, "symbol", "close", None, False)

    expiries = [monthly_expiry(year, month) for year in range(first.year, last.year + 2) for month in range(1, 13)]
    ahead = np.subtract.outer([e.toordinal() for e in expiries], [day.toordinal() for day in days])
    contract, day_of = np.nonzero((ahead >= 0) & (ahead <= LISTED_DAYS))
    years = ahead[contract, day_of] / 365
    decay = np.exp(-np.outer(years, SPEEDS))
    expected = (factors[day_of] * decay + VOLATILITIES**2 * (1 - decay**2) / (4 * SPEEDS)).sum(axis=1)
    logs = expected + PREMIUM * (1 - np.exp(-PREMIUM_SPEED * years)) + NOISE * rng.standard_normal(len(years))
    settlements = {"date": np.take(days, day_of), "expiry": np.take(expiries, contract), "settle": LEVEL * np.exp(logs)}  # type: ignore[arg-type]
    return pd.DataFrame(settlements).round({"settle": 4}), prices.reset_index()
