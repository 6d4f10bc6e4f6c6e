"""Small random markets, as staged tables."""

from datetime import date

import numpy as np
import pandas as pd
from scipy.stats import norm

from optret_assets.market.calendar import NYSE
from optret_assets.market.expiries import third_friday

# June 2018 has five weekly formation dates, and only the last of them closes the month.
MONTH, LAST = "2018-06", date(2018, 7, 13)


def trading_days(first, last=LAST):
    return pd.DatetimeIndex(NYSE.between(first, last))


def stock_history(rng, days, market, count):
    """Security `s<i>` belongs to company `c<i>`. The first eight each have an oddity."""
    frames = []
    for i in range(count):
        n = len(days)
        ret = rng.uniform(0.3, 1.5) * market + 0.3 * np.roll(market, 5) + rng.normal(0, 0.02, n)
        split = np.where(np.arange(n) >= n - 45, 2, 1) if i % 3 == 0 else np.ones(n)
        close = 40 * np.cumprod(1 + ret) / split
        rows = pd.DataFrame(
            {
                "date": days,
                "security": f"s{i}",
                "company": f"c{i}",
                "in_universe": True,
                "sic": [2834, 2851, 7372, 7311, None, 100][i % 6],
                "ret": ret,
                "close": close,
                "high": close * rng.uniform(1, 1.03, n),
                "low": close * rng.uniform(0.97, 1, n),
                "volume": rng.integers(1, 900_000, n) * (rng.random(n) > 0.1) * split,
                "shares": rng.integers(5, 90) * 1e6 * split,
            }
        )
        for column in ("high", "volume"):
            rows.loc[rng.random(n) < 0.03, column] = np.nan
        frames.append(_with_oddity(rng, rows, i))
    return pd.concat(frames, ignore_index=True)


def _with_oddity(rng, rows, i):
    if i == 1:  # listed in the middle of a month
        rows = rows[rows.date >= "2017-03-15"].copy()
    elif i == 2:  # days without a row, and rows without a price
        rows = rows[rng.random(len(rows)) > 0.02].copy()
        rows.loc[rng.random(len(rows)) < 0.02, ["close", "ret"]] = np.nan
    elif i == 3:  # a long halt
        rows = rows[~rows.date.between("2016-05-20", "2016-08-10")].copy()
    elif i == 4:  # a price without a return
        rows.loc[rows.date == "2017-09-13", "ret"] = np.nan
    elif i == 5:  # leaves the universe, and changes its industry
        rows.loc[rows.date >= "2016-11-02", ["in_universe", "sic"]] = [False, 2834]
    elif i == 6:  # delisted at a total loss
        rows = rows[rows.date <= "2017-02-08"].copy()
        rows.loc[rows.index[-1:], ["close", "ret"]] = [np.nan, -1]
    elif i == 7:  # just listed
        rows = rows[rows.date >= "2018-05-23"].copy()
    rows.loc[rows.index[:1], "ret"] = np.nan
    return rows


def with_options(history, plan, without=()):
    """The tables `stocks` and `positions`: option `u<i>` is on security `s<i>`, and has two contracts."""
    stocks = history[history.close.notna() & ~history.security.isin(without)]
    stocks = stocks[["date", "security", "close"]].assign(underlying=stocks.security.str.replace("s", "u"))
    formed = stocks[stocks.date.dt.date.isin([period.formation_date for period in plan.periods])]
    held = formed[["date", "underlying"]].rename(columns={"date": "formation_date"})
    return stocks, pd.concat([held.assign(contract_id=held.underlying + side) for side in "cp"])


def index_market(rng, days, market):
    """The rows of `stocks`, `quotes` and `zero_rates` for the S&P 500 and VIX. Some quotes are absent or unusable."""
    spot, vix = 2000 * np.cumprod(1 + market), rng.uniform(14, 24, len(days))
    levels = [pd.DataFrame({"date": days, "underlying": n, "close": v}) for n, v in (("SPX", spot), ("VIX", vix))]
    rows = []
    for day, price in zip(days, spot, strict=True):
        for ahead in range(3):
            month = day.to_period("M") + ahead
            expiry = pd.Timestamp(NYSE.last_trading_day(third_friday(month.year, month.month)))
            if expiry > day:
                rows += [(day, expiry, strike, price) for strike in range(1300, 2800, 50) if 0.8 < strike / price < 1.1]
    quotes = pd.DataFrame(rows, columns=["date", "expiry", "strike", "spot"])
    spread = 0.22 * np.sqrt((quotes.expiry - quotes.date).dt.days / 365)
    d1 = np.log(quotes.spot / quotes.strike) / spread + spread / 2
    mid = quotes.strike * norm.cdf(spread - d1) - quotes.spot * norm.cdf(-d1)
    quotes = quotes.drop(columns="spot").assign(
        underlying="SPX",
        contract_id=quotes.expiry.astype(str) + "P" + quotes.strike.astype(str),
        is_call=False,
        is_monthly=True,
        bid=(mid - 0.1).clip(lower=0).round(2),
        ask=(mid + rng.uniform(0.05, 0.3, len(mid))).round(2),
    )
    quotes.loc[rng.random(len(quotes)) < 0.005, "ask"] = 0.0
    quotes = quotes[rng.random(len(quotes)) > 0.005]
    decoys = [
        quotes.assign(contract_id="A" + quotes.contract_id, bid=1.0, ask=2.0, **change).iloc[start::3]
        for start, change in enumerate(({"is_call": True}, {"is_monthly": False}, {"underlying": "u0"}))
    ]
    curve = pd.MultiIndex.from_product([days, range(60)], names=["date", "days"]).to_frame(index=False)
    return pd.concat(levels), pd.concat([quotes, *decoys]), curve.assign(rate=0.01 + curve.days / 5000)


def assert_same(found, expected, name):
    """A characteristic agrees, row for row, with a reference in which it varies."""
    assert found.index.equals(expected.index)
    assert expected[name].nunique() > 1
    np.testing.assert_allclose(found[name], expected[name].astype(float), rtol=1e-8, atol=1e-13)


def by_stock(rows):
    frame = pd.DataFrame(rows)
    frame["formation_date"] = frame.formation_date.astype("datetime64[us]")
    return frame.set_index(["formation_date", "underlying"]).sort_index()
