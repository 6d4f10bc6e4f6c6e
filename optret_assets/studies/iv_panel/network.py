"""The network of 128 and 64 tanh units, in scikit-learn."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
import safetensors.numpy
from optuna.distributions import FloatDistribution
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from optret_assets.models.estimator import Parameters, Search
from optret_assets.models.panel import Matrix, Vector
from optret_assets.models.tuning import Space
from optret_assets.settings.models import Effort
from optret_assets.studies.iv_panel.learner import Prepared

WIDTHS = (128, 64)
BATCH_ROWS = 256
STAGES = (1, 0.3, 0.05)  # the learning rate of each, as a share of the first
EPOCHS: dict[Effort, int] = {"quick": 1, "standard": 3, "paper": 10}  # of each stage
STEPS_PER_EPOCH = 64  # with fewer rows than make these, there are more epochs
SPACE: Space = {
    "learning_rate": FloatDistribution(3e-4, 3e-2, log=True),
    "alpha": FloatDistribution(1e-4, 10, log=True),
}
GOOD = [{"learning_rate": rate, "alpha": alpha} for rate, alpha in ((1e-3, 1e-4), (3e-3, 1e-2), (1e-2, 1.0))]


class Network:
    """A fit is each layer's weights and biases, as safetensors."""

    def candidates(self, predictors: int) -> tuple[Space, Sequence[Parameters]]:
        return SPACE, GOOD

    def fit(self, rows: Prepared, parameters: Parameters, search: Search) -> bytes:
        """Adam on the standardized target, for a set number of epochs: no rows are held out to stop on."""
        mean, scale, count = float(rows.target.mean()), float(rows.target.std()) or 1.0, len(rows.target)
        epochs = EPOCHS[search.effort] * math.ceil(STEPS_PER_EPOCH / math.ceil(count / BATCH_ROWS))
        network = MLPRegressor(
            hidden_layer_sizes=WIDTHS,
            activation="tanh",
            alpha=parameters["alpha"],
            batch_size=min(BATCH_ROWS, count),
            max_iter=epochs,
            n_iter_no_change=np.inf,
            warm_start=True,
            random_state=np.random.RandomState(search.seed),
        )
        for share in STAGES:
            network.set_params(learning_rate_init=share * parameters["learning_rate"])
            _train(network, rows.panel.contracts, ((rows.target - mean) / scale).astype(np.float32))
        weights, biases = network.coefs_, network.intercepts_
        weights[-1], biases[-1] = weights[-1] * scale, biases[-1] * scale + mean
        layers = {f"{n}.weight": values for n, values in enumerate(weights)}
        return safetensors.numpy.save(layers | {f"{n}.bias": values for n, values in enumerate(biases)})

    def predict(self, fitted: bytes, rows: Prepared, threads: int) -> Vector:
        layers = safetensors.numpy.load(fitted)

        def forward(values: Matrix) -> Matrix:
            for n in range(len(WIDTHS) + 1):
                values = (np.tanh(values) if n else values) @ layers[f"{n}.weight"] + layers[f"{n}.bias"]
            return values[:, 0]

        return rows.panel.forecast_with(forward)


def _train(network: MLPRegressor, values: Matrix, target: Matrix) -> None:
    """scikit-learn turns Ctrl-C into a warning, and would hand back a half-trained network."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("error", "Training interrupted", UserWarning)
        try:
            network.fit(values, target)
        except UserWarning:
            raise KeyboardInterrupt from None


LEARNERS = {"mlp": Network()}
