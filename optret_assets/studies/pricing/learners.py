"""The four learners. Each is a scikit-learn pipeline, so its scalers see only the rows that it is fitted to."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from optret_assets.settings.studies.pricing import Model

Array = NDArray[np.float64]
UNITS = 10
ITERATIONS = 1000
CHUNK_ROWS = 50_000  # the lasso expands each row to 251 terms


def _network(layers: int, activation: str, seed: int) -> Any:
    network = MLPRegressor(
        hidden_layer_sizes=(UNITS,) * layers,
        activation=activation,
        solver="lbfgs",
        max_iter=ITERATIONS,
        tol=0,
        random_state=seed,
    )
    # On prices in dollars the sigmoids saturate, and the error then depends on the seed more than on the model.
    return TransformedTargetRegressor(network, transformer=StandardScaler())


def learner(model: Model, seed: int) -> Any:
    """Not yet fitted."""
    stages = {
        "single_layer": [_network(1, "relu", seed)],
        "deep": [_network(3, "logistic", seed)],
        "forest": [RandomForestRegressor(50, min_samples_split=2000, max_features=2, random_state=seed)],
        "lasso": [
            PolynomialFeatures(5, include_bias=False),
            StandardScaler(),
            Lasso(0.01, precompute=True, max_iter=100_000),
        ],
    }
    return make_pipeline(StandardScaler(), *stages[model])


def predictions(model: Model, inputs: Array, prices: Array, unseen: Array, seed: int) -> Array:
    """Fit to the inputs and prices, and price the unseen points. One thread, so that a rebuild gives the same bits."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the networks are meant to stop at the limit
        fitted = learner(model, seed).fit(inputs, prices)
        return np.concatenate(
            [fitted.predict(unseen[at : at + CHUNK_ROWS]) for at in range(0, len(unseen), CHUNK_ROWS)]
        )
