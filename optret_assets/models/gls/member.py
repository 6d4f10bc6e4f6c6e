"""What the members share: the weighted problem, the two stages of a fit, its stored form and its SHAP values."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import ClassVar

import numpy as np

from optret_assets.models.checkpoints import Checkpoints
from optret_assets.models.estimator import Parameters, Search, Trial
from optret_assets.models.gls.clusters import Clusters, shared_variance
from optret_assets.models.gls.inputs import Inputs
from optret_assets.models.panel import Matrix, Panel, Rows, Vector
from optret_assets.models.sample import Sample
from optret_assets.settings.models import Effort

# A forecast is the learner's output times the scale to this power. At 1, all contracts with the same features have the
# same Sharpe ratio, and at 0 the same return.
SCALE_POWER = 0.5
LEAST_SHRINKAGE = 0.25  # a few validation periods cannot show that there is nothing to rank


@dataclass(frozen=True)
class Problem:
    """Find the outputs for which `loading * output - target` is smallest under the clusters' loss.

    `target` is the return over the contract's scale, and `unit * output` the forecast.
    """

    panel: Panel
    target: Vector
    loading: Vector
    unit: Vector
    clusters: Clusters

    @classmethod
    def of(cls, sample: Sample, inputs: Inputs) -> "Problem":
        """With independent errors."""
        panel, log_scale = inputs.of(sample.panel)
        scale, unit = inputs.usual_return * np.exp(log_scale), _unit(inputs, log_scale)
        return cls(panel, sample.target / scale, unit / scale, unit, Clusters(panel.stock_row, 0.0))

    def clustered(self, shared: float) -> "Problem":
        return replace(self, clusters=Clusters(self.panel.stock_row, shared))

    def errors(self, output: Vector) -> Vector:
        return self.loading * output - self.target

    def best_multiple(self, output: Vector) -> float:
        """The factor on that output that gives the least loss."""
        fitted = self.loading * output
        size = self.clusters.product(fitted, fitted)
        return self.clusters.product(fitted, self.target) / size if size > 0 else 0.0

    def mean(self, output: Vector) -> float:
        """The constant that is nearest to that output."""
        weighted = self.loading * self.clusters.weighted(self.loading)
        return float((weighted * output).sum() / weighted.sum())

    def mse(self, output: Vector) -> float:
        """The plain mean squared error of the forecasts."""
        return float(np.mean(np.square(self.errors(output) * self.unit / self.loading)))


@dataclass(frozen=True)
class Learned:
    """A learner in its library's own format. Its output is that of the library plus `level`."""

    model: bytes
    level: float
    parameters: Parameters
    curve: tuple[float, ...] = ()


class Member(ABC):
    """A fit is a line of JSON, with the `Inputs`, the level and the shrinkage, and then the learner."""

    most_rows: ClassVar[Mapping[Effort, int]]
    # The settings to try. `clustering` is the share of the estimated shared variance that the loss allows for. A large
    # one suits a signal that lies within stocks, and a small one a signal that lies between them.
    settings: ClassVar[Sequence[Parameters]]

    @abstractmethod
    def first_fit(self, train: Problem, validation: Problem, setting: Parameters, search: Search) -> Learned:
        """On the training rows. The validation rows may stop it."""

    @abstractmethod
    def refit(self, first: Learned, both: Problem, search: Search) -> Learned:
        """On the training and the validation rows."""

    @abstractmethod
    def output(self, model: bytes, panel: Panel, threads: int) -> Vector:
        """For each row."""

    @abstractmethod
    def contributions(self, model: bytes, rows: Matrix, background: Matrix, threads: int) -> Vector:
        """The SHAP values of the output, and last the base value."""

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        """The best setting is fitted again with the validation rows. Its errors stay those of its first fit."""
        most = self.most_rows[search.effort]
        trials = list(self._first_trials(train.draw_stocks(most, search.seed), validation, search))
        best, *others = sorted(trials, key=lambda trial: trial.parameters["scaled_mse"])
        assert best.fitted
        inputs, level, shrinkage, model = _parts(best.fitted)
        newest = validation.draw_stocks(most // 2, search.seed)
        both = train.draw_stocks(most - len(newest), search.seed) + newest
        problem = Problem.of(both, inputs).clustered(best.parameters["shared_variance"])
        fitted = _stored(inputs, self.refit(Learned(model, level, best.parameters), problem, search), shrinkage)
        final = replace(best, parameters=best.parameters | {"rows": len(both)}, fitted=fitted, rung=1)
        return [final, *(replace(trial, fitted=None) for trial in others)]

    def _first_trials(self, train: Sample, validation: Sample, search: Search) -> Iterator[Trial]:
        """Each one's forecasts are shrunk by as much as they overstate the differences in the validation returns.

        The mean is left out of that, since it is mostly the luck of a few periods.
        """
        inputs, checkpoints = Inputs.estimated(train, search.seed), Checkpoints(search.checkpoints)
        problems = Problem.of(train, inputs), Problem.of(validation, inputs)
        estimate = shared_variance(problems[0].panel.stock_row, problems[0].target)
        for number, setting in enumerate(self.settings):
            if not (trial := checkpoints.recall(0, number)):
                problem, held_out = (each.clustered(setting["clustering"] * estimate) for each in problems)
                learned = self.first_fit(problem, held_out, setting, search)
                output = self.output(learned.model, held_out.panel, search.threads) + learned.level
                spread = output - held_out.mean(output)
                shrinkage = float(np.clip(held_out.best_multiple(spread), LEAST_SHRINKAGE, 1))
                found = {
                    "shared_variance": problem.clusters.shared,
                    "shrinkage": shrinkage,
                    "scaled_mse": float(np.mean(np.square(held_out.errors(shrinkage * output)))),
                }
                fitted = _stored(inputs, learned, shrinkage)
                trial = Trial(setting | learned.parameters | found, held_out.mse(output), fitted, learned.curve)
                checkpoints.keep(number, trial)
            yield trial

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        """A contract is compared with the others of its stock, so the panel must have them all."""
        inputs, level, shrinkage, model = _parts(fitted)
        seen, log_scale = inputs.of(panel)
        return shrinkage * _unit(inputs, log_scale) * (self.output(model, seen, threads) + level)

    def explain(self, fitted: bytes, panel: Panel, chosen: Rows, background: Rows, threads: int) -> Vector:
        """SHAP values of the chosen rows' forecasts, and last the base value. A distance counts for its feature.

        A forecast is a unit times an output. Each factor's change from its base counts at the mean of the other's base
        and value, which is the Shapley value of a product.
        """
        inputs, level, shrinkage, model = _parts(fitted)
        (seen, log_scale), width = inputs.of(panel), panel.contracts.shape[1]
        found = self.contributions(model, seen.dense(chosen), seen.dense(background), threads)
        base, output = found[:, -1] + level, found.sum(axis=1) + level
        unit, terms = _unit(inputs, log_scale[chosen]), inputs.scale_terms(seen.contracts[chosen, :width])
        totals = terms.sum(axis=1)
        unit_per_term = np.full(len(unit), SCALE_POWER * inputs.usual_return)
        np.divide(unit - inputs.usual_return, totals, out=unit_per_term, where=np.abs(totals) > 1e-9)
        values = np.hstack([found[:, :width] + found[:, width : 2 * width], found[:, 2 * width : -1]])
        values *= ((unit + inputs.usual_return) / 2)[:, None]
        values[:, :width] += terms * (unit_per_term * (output + base) / 2)[:, None]
        return shrinkage * np.column_stack([values, inputs.usual_return * base])


def _unit(inputs: Inputs, log_scale: Vector) -> Vector:
    return inputs.usual_return * np.exp(SCALE_POWER * log_scale)


def _stored(inputs: Inputs, learned: Learned, shrinkage: float) -> bytes:
    header = {"inputs": asdict(inputs), "level": learned.level, "shrinkage": shrinkage}
    return json.dumps(header).encode() + b"\n" + learned.model


def _parts(fitted: bytes) -> tuple[Inputs, float, float, bytes]:
    line, _, model = fitted.partition(b"\n")
    header = json.loads(line)
    return Inputs(**header["inputs"]), header["level"], header["shrinkage"], model
