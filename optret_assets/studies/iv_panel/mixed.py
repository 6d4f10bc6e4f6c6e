"""The five mixed models: each asset has an intercept of its own, and in the last also two slopes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from optret_assets.errors import OptretError
from optret_assets.models.estimator import Parameters, Search
from optret_assets.studies.iv_panel.learner import Prepared
from optret_assets.studies.iv_panel.line import Line
from optret_assets.studies.iv_panel.regressions import Linear
from optret_assets.studies.iv_panel.reml import Sums, reml
from optret_assets.studies.iv_panel.terms import FIXED, RANDOM, Term, available, design, independent


@dataclass(frozen=True)
class Mixed(Linear):
    """With the terms of that name."""

    name: str

    def fit(self, rows: Prepared, parameters: Parameters, search: Search) -> bytes:
        assets = rows.assets.remove_unused_categories()
        terms, ww = independent(available(FIXED[self.name], rows.panel), rows.panel, rows.target)
        random = available(RANDOM[self.name], rows.panel)
        by_asset = _sums_by_asset(Prepared(rows.panel, assets, rows.target), random, [*random, *terms])
        zz, zw = np.split(by_asset, [len(random)], axis=2)
        if not (found := reml(Sums(len(rows.panel), ww, zz, zw))):
            raise OptretError(
                f"The likelihood of {self.name} has no maximum that could be found.",
                "Check that implied volatility varies within each asset, or leave the model out of `models` under "
                "[studies.iv-panel].",
            )
        effects = dict(zip(assets.categories, found.effects.tolist(), strict=True))
        covariance = found.covariance.tolist()
        return Line(terms, found.coefficients.tolist(), random, effects, covariance, found.residual_variance).written()


def _sums_by_asset(rows: Prepared, random: list[Term], terms: list[Term]) -> np.ndarray:
    """For each asset, the sums of each random term times each of `terms` and then the target."""
    sums = np.zeros((len(rows.assets.categories), len(random), len(terms) + 1))
    for batch in rows.panel.batches():
        columns, codes = (
            np.column_stack([design(terms, rows.panel, batch), rows.target[batch]]),
            rows.assets.codes[batch],
        )
        for place, weights in enumerate(design(random, rows.panel, batch).T):
            sums[:, place] += csc_array((weights, codes, np.arange(len(codes) + 1)), (len(sums), len(codes))) @ columns
    return sums


LEARNERS = {name: Mixed(name) for name in RANDOM}
