"""The volatility surface from quotes alone, for sources that come without one.

Calls' points come from calls and puts' from puts. Deltas are European, on the stock less its coming dividends.
"""

from statistics import NormalDist

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from numpy.typing import NDArray

from optret_assets.plan.task import Task
from optret_assets.sources.dividends_ahead import provide_coming_dividends

# Each maturity, and the days that a chain's longest expiry must have for it to be given. Volatility is flat past
# that expiry. Term structures level off, so five months reach a year, while three months reach no further.
MATURITIES = {30: 0, 60: 30, 91: 45, 122: 95, 152: 105, 182: 120, 273: 135, 365: 150, 547: 365, 730: 547}
SMILE_MATURITIES = (30, 91, 182, 273, 365)
DELTAS = (50, 45, 40, 35, 30, 25, 20, 15, 10)
CALL_D1 = np.array([NormalDist().inv_cdf(delta / 100) for delta in DELTAS])
# A lone quote gives a level but no shape.
MIN_QUOTES_FOR_SHAPE = 2


def computed_surface(task: Task) -> DuckDBPyRelation:
    """The month's rows of `surface`, from `quotes`, `stocks`, `zero_rates`, `dividends`, `events` and `periods`."""
    task.provide("smile_maturities", pa.table({"days": pa.array(MATURITIES, pa.int32())}))
    provide_coming_dividends(task, task.db.view("stocks"))
    task.define("sources/smile_quotes")
    task.store("sources/smile_expiries")
    task.store("sources/smile_forwards")
    task.store("sources/smile_slices")
    task.provide("smile_points", _points(task))
    return task.sql("sources/smile_surface")


def _points(task: Task) -> pa.Table:
    """The volatilities of each chain, which is named by its first smile."""
    from optret_assets.pricing.term_structure import interpolate_maturities

    smiles = task.db.sql("select chain, days from smile_slices order by smile").fetchnumpy()
    bounds, days = _bounds(np.asarray(smiles["chain"])), np.array(smiles["days"], np.float64)
    maturities, needed = np.array(list(MATURITIES.items())).T
    surface = np.empty((len(bounds) - 1, len(maturities), len(DELTAS)))
    interpolate_maturities(bounds, days, _fitted_smiles(task), maturities.astype(np.float64), surface)

    surface[days[bounds[1:] - 1, None] < needed] = np.nan
    surface[:, ~np.isin(maturities, SMILE_MATURITIES), 1:] = np.nan
    chain, maturity, delta = known = np.nonzero(np.isfinite(surface))
    return pa.table(
        {
            "chain": np.asarray(smiles["chain"])[bounds[chain]],
            "days": maturities[maturity],
            "delta": np.array(DELTAS)[delta],
            "call_d1": CALL_D1[delta],
            "iv": surface[known],
        }
    )


def _fitted_smiles(task: Task) -> NDArray[np.float64]:
    """Each listed smile's volatility at each of `DELTAS`; NaN where it is not wanted or not known."""
    from optret_assets.pricing.smile import fit_smiles

    smiles = task.db.sql("select days, forward, is_call, is_formation from smile_slices order by smile").fetchnumpy()
    quotes = task.sql("sources/smile_inputs").fetchnumpy()
    bounds = _bounds(np.asarray(quotes["smile"]))
    has_shape = np.asarray(smiles["is_formation"]) & (np.diff(bounds) >= MIN_QUOTES_FOR_SHAPE)
    fitted = np.full((len(has_shape), len(DELTAS)), np.nan)
    fit_smiles(
        bounds,
        np.asarray(smiles["days"]) / 365,
        np.asarray(smiles["forward"]),
        np.where(has_shape, len(DELTAS), 1),
        np.outer(np.where(smiles["is_call"], 1, -1), CALL_D1),
        np.asarray(quotes["strike"]),
        np.asarray(quotes["iv"]),
        np.asarray(quotes["spread"]),
        fitted,
    )
    return fitted


def _bounds(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each run of equal, positive labels starts, and where the last one stops."""
    return np.append(np.flatnonzero(np.diff(labels, prepend=0)), len(labels))
