"""The interface that every estimator has."""

from dataclasses import dataclass
from typing import Protocol

from optret_assets.config import Effort
from optret_assets.models.panel import Panel, Sample, Vector


@dataclass(frozen=True)
class Trial:
    """One setting, fitted on the training rows. `fitted` is the library's own format, never a pickle."""

    parameters: dict[str, float]
    validation_mse: float
    fitted: bytes


@dataclass(frozen=True)
class Search:
    """How to search. The trials must not depend on `threads`."""

    effort: Effort
    seed: int
    threads: int


class Estimator(Protocol):
    """A way to forecast returns from ranked characteristics."""

    def search(self, train: Sample, validation: Sample, search: Search) -> list[Trial]:
        """Fit each setting on `train` and score it on `validation`."""
        ...

    def predict(self, fitted: bytes, panel: Panel, threads: int) -> Vector:
        """One trial's forecast for each row of the panel."""
        ...
