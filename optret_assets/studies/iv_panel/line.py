"""The fit of a regression or a mixed model."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from optret_assets.models.panel import Vector
from optret_assets.studies.iv_panel.learner import Prepared
from optret_assets.studies.iv_panel.terms import Term, design


@dataclass(frozen=True)
class Line:
    """A coefficient for each of `terms`. A mixed model also has, by asset, an effect for each of `random`.

    `covariance` is that of the effects across assets.
    """

    terms: list[Term]
    coefficients: list[float]
    random: list[Term] = field(default_factory=list)
    effects: dict[str, list[float]] = field(default_factory=dict)
    covariance: list[list[float]] = field(default_factory=list)
    residual_variance: float | None = None

    @classmethod
    def read(cls, fitted: bytes) -> "Line":
        return TypeAdapter(cls).validate_json(fitted)

    def written(self) -> bytes:
        return TypeAdapter(Line).dump_json(self)

    def predict(self, rows: Prepared) -> Vector:
        """An asset that the model never saw gets the fixed effects alone."""
        known = pd.DataFrame(list(self.effects.values()), list(self.effects), range(len(self.random)), float)
        effects = known.reindex(rows.assets.categories, fill_value=0).to_numpy()
        parts = [
            np.einsum("ij,j->i", design(self.terms, rows.panel, batch), self.coefficients)
            + np.einsum("ij,ij->i", design(self.random, rows.panel, batch), effects[rows.assets.codes[batch]])
            for batch in rows.panel.batches()
        ]
        return np.concatenate([np.empty(0), *parts])
