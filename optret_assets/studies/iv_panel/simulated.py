"""A simulated panel in the study's own layout: unbalanced, with fat tails, idle days and assets that differ."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from optret_assets.market.calendar import LAST_DAY, NYSE
from optret_assets.models.panel import Vector
from optret_assets.settings.studies.iv_panel import REALIZED_DAYS
from optret_assets.studies.iv_panel.names import ASSET, DATE, MARKET, REALIZED, TARGET

FIRST_DATE = date(2019, 10, 14)
UNLABELLED_SHARE = 0.25  # as many dates again follow the labelled ones
LATE_OR_GONE = 0.1  # this share of the assets lists late, and as many leave early


def simulated_panel(assets: int, dates: int, seed: int) -> tuple[pa.Table, pa.Table]:
    """The labelled rows, and those of the dates that follow, without their implied volatility."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(seed)
    days = NYSE.between(FIRST_DATE, LAST_DAY)[: dates + round(UNLABELLED_SHARE * dates)]
    before, shape = max(REALIZED_DAYS), (len(days), assets)

    def wandering(memory: float, sd: float, count: int = assets) -> Vector:
        """Stationary first-order autoregressions, from before the first date on."""
        shocks = rng.normal(0, sd, (before + len(days), count))
        shocks[1:] *= np.sqrt(1 - memory**2)
        return np.asarray(lfilter([1], [1, -memory], shocks, axis=0))

    # Logarithms of volatility. Small firms are more volatile, and their options trade less.
    size, market = rng.normal(size=assets), wandering(0.98, 0.3, 1)
    usual = np.log(40) - 0.25 * size + rng.normal(0, 0.3, assets)
    beta, response = rng.normal(0.6, 0.2, assets), rng.normal(0.7, 0.15, assets)
    excess = beta * market + wandering(0.97, 0.2)
    moves = pd.DataFrame(np.exp(usual + excess) * rng.standard_t(5, excess.shape) * np.sqrt(3 / 5))
    columns = {
        name: moves.rolling(n).std().to_numpy()[before:] for name, n in zip(REALIZED, REALIZED_DAYS, strict=True)
    }
    excess = excess[before:]
    columns[MARKET] = np.broadcast_to(20 * np.exp(market[before:]), shape)

    interest = np.exp(8 + 1.8 * size + wandering(0.99, 0.4)[before:])
    puts = 1 / (1 + np.exp(rng.normal(0.5, 0.5, assets) - 0.8 * excess))
    for side, share in (("call", 1 - puts), ("put", puts)):
        columns[f"{side}_oi"] = rng.poisson(interest * share)
        columns[f"{side}_volume"] = rng.poisson(0.03 * interest * share * np.exp(1.5 * excess + rng.normal(size=shape)))
    columns["maturity_count"] = 2 + rng.binomial(16, 1 / (1 + np.exp(1 - size)), shape)
    strikes = 3 + rng.poisson(np.exp(2.5 + 0.5 * size + 0.3 * excess))
    columns["total_contracts"] = 2 * strikes * columns["maturity_count"]
    columns["strike_dispersion"] = (strikes - 1) * rng.choice([0.5, 1, 2.5, 5], assets)

    # Implied volatility overshoots under stress, and is dearer and noisier where options seldom trade.
    thinness = 1 / (1 + np.log1p(columns["call_volume"] + columns["put_volume"]))
    premium = rng.normal(0.05, 0.12, assets) + 0.2 * thinness + wandering(0.9, 0.05)[before:]
    noise = (0.02 + 0.1 * thinness) * rng.normal(size=shape)
    columns[TARGET] = np.exp(usual + response * excess + 0.2 * np.maximum(excess, 0) ** 2 + premium + noise)

    first, last = (
        np.where(rng.random(assets) < LATE_OR_GONE, rng.integers(dates, size=assets), n) for n in (0, np.inf)
    )
    number = np.arange(len(days))[:, None]
    day, asset = np.nonzero((number >= np.minimum(first, last)) & (number <= np.maximum(first, last)))
    keys = {
        DATE: pa.array(days).take(day),
        ASSET: pa.array([f"SIM{n + 1:05}" for n in range(assets)]).take(asset),
    }
    rows = pa.table(keys | {name: values[day, asset].astype(float).round(2) for name, values in columns.items()})
    labelled = int(np.searchsorted(day, dates))
    return rows[:labelled], rows[labelled:].drop_columns(TARGET)
