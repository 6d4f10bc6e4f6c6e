"""What an estimator learns from, or is scored on."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from optret_assets.models.panel import Panel, Vector, draw_rows
from optret_assets.models.products import CrossProducts


class Sample:
    """A `panel` with its `target`, and their `products`. Each is read on first use: linear models need no rows."""

    def __init__(self, load: Callable[[], tuple[Panel, Vector]], products: CrossProducts | None = None) -> None:
        self._load = load
        self._products = products

    @classmethod
    def of(cls, panel: Panel, target: Vector) -> "Sample":
        return cls(lambda: (panel, target))

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the rows themselves, since it cannot reach their database."""
        return {"_rows": self._rows, "_products": self._products}

    def __len__(self) -> int:
        return self._products.rows if self._products else len(self.target)

    @cached_property
    def _rows(self) -> tuple[Panel, Vector]:
        return self._load()

    @property
    def panel(self) -> Panel:
        return self._rows[0]

    @property
    def target(self) -> Vector:
        return self._rows[1]

    @cached_property
    def products(self) -> CrossProducts:
        return self._products or CrossProducts.of(self.panel, self.target)

    def draw(self, count: int, seed: int) -> "Sample":
        """That many contracts at random, or this sample if it has no more."""
        if count >= len(self):
            return self
        rows = draw_rows(len(self), count, seed)
        return Sample.of(self.panel.take(rows), self.target[rows])

    def mse(self, forecasts: Vector) -> float:
        """The mean squared error of a forecast for each row."""
        return float(np.mean((self.target - forecasts) ** 2))

    @property
    def zero_mse(self) -> float:
        """That of a forecast of zero."""
        if self._products:
            return self._products.mse(0, np.zeros(len(self._products.names)))
        return self.mse(np.zeros(len(self)))
