"""The interface that the study's models share, and the rows that they are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np
import pandas as pd

from optret_assets.lake.isolation import load_isolated
from optret_assets.models.estimator import Parameters, Search
from optret_assets.models.panel import Panel, Vector
from optret_assets.models.products import CrossProducts
from optret_assets.settings.studies.iv_models import MODELS, Branch
from optret_assets.studies.iv_panel.names import ASSET, TARGET
from optret_assets.studies.iv_panel.preparation import Preparation

if TYPE_CHECKING:
    from optret_assets.models.tuning import Space


@dataclass(frozen=True)
class Prepared:
    """Rows as one branch has them. `target` is the logarithm of implied volatility; NaN where that is unknown."""

    panel: Panel
    assets: pd.Categorical
    target: Vector

    @classmethod
    def of(cls, rows: pd.DataFrame, preparation: Preparation, branch: Branch) -> "Prepared":
        return cls(preparation.apply(rows, branch), pd.Categorical(rows[ASSET]), np.log(rows[TARGET].to_numpy(float)))

    @cached_property
    def products(self) -> CrossProducts:
        return CrossProducts.of(self.panel, self.target)


class Learner(Protocol):
    """A way to estimate the logarithm of implied volatility. Unlike an `Estimator`, it is refitted once it is tuned."""

    def candidates(self, predictors: int) -> tuple["Space", Sequence[Parameters]]:
        """The settings to search among, and those to start from. Both are empty if there is nothing to tune."""
        ...

    def fit(self, rows: Prepared, parameters: Parameters, search: Search) -> bytes:
        """The fit, in its library's own format or as JSON."""
        ...

    def predict(self, fitted: bytes, rows: Prepared, threads: int) -> Vector: ...


def learner(name: str) -> Learner:
    """The model of that name. Its library loads now."""
    return cast(Learner, load_isolated(f"{__package__}.{MODELS[name].module}", "LEARNERS", name))
