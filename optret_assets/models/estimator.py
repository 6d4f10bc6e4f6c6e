"""The interface that every estimator has, a project's own included. docs/estimators.md is its manual."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from optret_assets.models.panel import Panel, Vector
from optret_assets.models.sample import Sample
from optret_assets.settings.models import Device, Effort

Parameters = dict[str, Any]
AVERAGED = 8  # a model's forecast is the mean of this many trials, at most


@dataclass(frozen=True)
class Trial:
    """One setting, fitted on the training rows.

    `fitted` is the library's own format, never a pickle; None if the fit was not kept. `curve` is the validation
    error after each tree or epoch, where it was taken. `rung` is the last round of the search that it reached.
    """

    parameters: Parameters
    validation_mse: float
    fitted: bytes | None
    curve: tuple[float | None, ...] = ()
    rung: int = 0

    @property
    def standing(self) -> tuple[int, float]:
        """Sorts the best first. Errors from different rungs do not compare, so the later rung wins."""
        return -self.rung, self.validation_mse


@dataclass(frozen=True)
class Search:
    """How to search. The trials must not depend on `threads`. Finished ones may be kept under `checkpoints`."""

    effort: Effort
    seed: int
    threads: int
    device: Device = "cpu"
    checkpoints: Path | None = None


class Estimator(Protocol):
    """A way to forecast returns from ranked characteristics."""

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        """Fit each setting on `train` and score it on `validation`."""
        ...

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        """One trial's forecast for each row of the panel."""
        ...
