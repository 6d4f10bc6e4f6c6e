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

    def draw_stocks(self, count: int, seed: int) -> "Sample":
        """About that many contracts, as all those of some stocks and periods; or this sample if it has no more."""
        if count >= len(self):
            return self
        stock_row = self.panel.stock_row
        order = np.random.default_rng(seed).permutation(len(self.panel.stocks))
        enough = np.searchsorted(np.cumsum(np.bincount(stock_row, minlength=len(order))[order]), count) + 1
        rows = np.flatnonzero(np.isin(stock_row, order[:enough]))
        return Sample.of(self.panel.take(rows), self.target[rows])

    def __add__(self, other: "Sample") -> "Sample":
        one, two = self.panel, other.panel
        stock_row = np.concatenate([one.stock_row, two.stock_row + len(one.stocks)])
        panel = Panel(
            one.names, np.vstack([one.contracts, two.contracts]), np.vstack([one.stocks, two.stocks]), stock_row
        )
        return Sample.of(panel, np.concatenate([self.target, other.target]))

    def mse(self, forecasts: Vector) -> float:
        """The mean squared error of a forecast for each row."""
        return float(np.mean((self.target - forecasts) ** 2))

    @property
    def zero_mse(self) -> float:
        """That of a forecast of zero."""
        if self._products:
            return self._products.mse(0, np.zeros(len(self._products.names)))
        return self.mse(np.zeros(len(self)))
