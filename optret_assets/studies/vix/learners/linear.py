"""Least squares on raw features."""

import json

import numpy as np
from threadpoolctl import threadpool_limits

from optret_assets.models.estimator import Trial
from optret_assets.studies.vix.design import Array, Design


class LeastSquares:
    """A fit is JSON, like those of the main linear models: an `intercept`, and `slopes`."""

    def fit(self, design: Design, train: range, validation: range, seed: int, epochs: int) -> Trial:
        rows, labels = design.sample(train)
        means, scales = rows.mean(axis=0), np.ptp(rows, axis=0)
        # On a common scale the cross-products are well conditioned. A constant feature gets no slope.
        scales[scales == 0] = np.inf
        scaled = (rows - means) / scales
        with threadpool_limits(1, "blas"):
            slopes = np.linalg.lstsq(scaled.T @ scaled, scaled.T @ (labels - labels.mean()))[0] / scales
        intercept = float(labels.mean() - (means * slopes).sum())
        rows, labels = design.sample(validation)
        error = float(np.mean((labels - intercept - (rows * slopes).sum(axis=-1)) ** 2))
        return Trial({}, error, json.dumps({"intercept": intercept, "slopes": slopes.tolist()}).encode())

    def predict(self, fitted: bytes, design: Design, days: list[int]) -> Array:
        line = json.loads(fitted)
        forecasts: Array = line["intercept"] + (design.values[days] * line["slopes"]).sum(axis=-1)
        return forecasts


LEARNERS = {"linear": LeastSquares()}
