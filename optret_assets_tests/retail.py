"""A small market as a retail vendor has it: Black-Scholes quotes with no contract ids, and prices in whole cents."""

from datetime import date

import numpy as np
import pandas as pd
from scipy.stats import norm

from optret_assets.market.calendar import NYSE

DAYS = NYSE.between(date(2021, 2, 19), date(2021, 3, 19))
EVENT = date(2021, 3, 10)
EXPIRY = date(2021, 4, 16)
VOLATILITY = 0.4


def closes(seed=0):
    steps = np.random.default_rng(seed).normal(0, 0.01, len(DAYS))
    return pd.Series((100 * np.exp(steps.cumsum()) / 2).round(2) * 2, DAYS)


def chain(prices, underlying="ACME", strikes=lambda spot: range(90, 111, 5)):
    rows = pd.DataFrame(
        [(day, spot, strike, call) for day, spot in prices.items() for strike in strikes(spot) for call in (1, 0)],
        columns=["date", "spot", "strike", "is_call"],
    )
    side = 2 * rows.is_call - 1
    deviation = VOLATILITY * np.sqrt([(EXPIRY - day).days / 365 for day in rows.date])
    d1 = np.log(rows.spot / rows.strike) / deviation + deviation / 2
    delta = side * norm.cdf(side * d1)
    mid = (rows.spot * delta - side * rows.strike * norm.cdf(side * (d1 - deviation))).round(2)
    return rows.assign(
        underlying=underlying,
        expiry=EXPIRY,
        is_call=rows.is_call.astype(bool),
        bid=mid - 0.05,
        ask=mid + 0.05,
        volume=5,
        open_interest=rows.strike,
        iv=VOLATILITY,
        delta=delta,
    )


def after_split(quotes, ratio=2):
    shares = np.where(quotes.date >= EVENT, ratio, 1)
    return quotes.assign(**{name: quotes[name] / shares for name in ("spot", "strike", "bid", "ask")})


def write(folder, quotes, settings="", **sources):
    """Each further source is a frame or a text. A stock file is named after its stock."""
    folder.mkdir(exist_ok=True)
    toml = '[study]\nhorizon = "week"\n[sources.rates]\nconstant = 0.0\n'
    for source, rows in ({"quotes": quotes} | sources).items():
        name = "ACME.csv" if source == "stocks" else f"{source}.csv"
        (folder / name).write_text(rows if isinstance(rows, str) else rows.round(8).to_csv(index=False))
        toml += f'[sources.{source}]\nfiles = "{name}"\n' + 'greeks = "vendor"\n' * (source == "quotes")
    (folder / "optret.toml").write_text(toml + settings)
    return folder
