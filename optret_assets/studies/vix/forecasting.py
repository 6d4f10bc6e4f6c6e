"""One year's forecasts and weights, of every model and of the two baselines."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.models.panel import Rows
from optret_assets.plan.task import Task
from optret_assets.studies.vix import tables
from optret_assets.studies.vix.design import TENORS, Array, Design, by_tenor, design
from optret_assets.studies.vix.fitting import known_features
from optret_assets.studies.vix.learners import learner
from optret_assets.studies.vix.portfolios import MeanVariance, covariances, long_short
from optret_assets.studies.vix.settings import settings

NO_FEATURES = "none"  # the feature set of a baseline
ROLL, TENOR = "roll", "tenor"


def forecast_year(task: Task) -> DuckDBPyRelation:
    """A row for each tenor of each test day that has features."""
    own, features = settings(task.project), known_features(task)
    returns, is_test = by_tenor(features, "ret"), features.groupby("date")["is_test"].any()
    dates = pd.DatetimeIndex(returns.index)
    days = np.flatnonzero(is_test & (dates.year == int(task.partition)) & by_tenor(features, "roll")[1].notna())
    if not len(days):
        return task.db.sql(tables.FORECASTS.empty)
    risks = covariances(returns.where(is_test, axis=0) if own.is_replication else returns, own.covariance)[days]
    optimiser, frames = MeanVariance(own.risk_aversion), []
    for model, feature_set, forecasts in _each_forecast(task, features, days):
        # A tenor's number is no expected return, so it cannot be weighed against risk.
        cmvo = np.nan if model == TENOR else np.concatenate(list(map(optimiser.weights, forecasts, risks)))
        columns = {
            "date": dates[days].repeat(TENORS),
            "model": model,
            "feature_set": feature_set,
            "tenor": np.tile(returns.columns, len(days)),
            "forecast": forecasts.ravel(),
            "long_short_weight": long_short(forecasts).ravel(),
            "cmvo_weight": cmvo,
        }
        frames.append(pd.DataFrame(columns))
    return task.db.from_df(pd.concat(frames))


def _each_forecast(task: Task, features: pd.DataFrame, days: Rows) -> Iterator[tuple[str, str, Array]]:
    own = settings(task.project)
    for feature_set in own.feature_sets:
        data = design(features, feature_set, own.spy_and_tlt)
        for model in own.models:
            fits = task.db.view(tables.fits(model).name).filter(f"feature_set = '{feature_set}'")
            yield model, feature_set, _predicted(model, fits, data, days)
    yield ROLL, NO_FEATURES, by_tenor(features, "roll").to_numpy()[days] / 252
    yield TENOR, NO_FEATURES, np.tile(np.arange(1.0, TENORS + 1), (len(days), 1))


def _predicted(model: str, fits: DuckDBPyRelation, data: Design, days: Rows) -> Array:
    """Each day is forecast by the newest fit. NaN where a feature is missing."""
    starts = [start for (start,) in fits.select("date").order("date").fetchall()]
    newest = pd.DatetimeIndex(starts).searchsorted(data.days[days], side="right") - 1
    newest[~data.is_complete[days]] = -1
    forecasts = np.full((len(days), TENORS), np.nan)
    for number in np.unique(newest[newest >= 0]):
        [(fitted,)] = fits.filter(f"date = '{starts[number]}'").select("fitted").fetchall()
        forecasts[newest == number] = learner(model).predict(fitted, data, days[newest == number].tolist())
    return forecasts
