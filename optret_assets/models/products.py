"""Cross-products: all that a linear model needs of a sample. Those of several periods add up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from optret_assets.models.panel import Panel, Vector


@dataclass(frozen=True)
class CrossProducts:
    """`sums` is Z'Z, where a row of Z holds 1, the target and then the features called `names`."""

    names: list[str]
    sums: Vector

    @classmethod
    def of(cls, panel: Panel, target: Vector) -> "CrossProducts":
        """Each stock's contracts are added up first, so that the wide stock block is multiplied once per stock."""
        from scipy.sparse import csc_array

        narrow = 2 + panel.contracts.shape[1]
        sums = np.zeros((2 + len(panel.names),) * 2)
        # A threaded BLAS adds in an order that depends on the number of threads.
        with threadpool_limits(1, "blas"):
            for batch in panel.batches():
                part = panel.take(batch)
                ones, stocks = np.ones(len(part)), part.stocks.astype(np.float64)
                own = np.column_stack([ones, target[batch], part.contracts])
                per_stock = csc_array((ones, part.stock_row, np.arange(len(part) + 1))) @ own
                weighted = stocks * np.sqrt(per_stock[:, :1])
                sums[:narrow, :narrow] += own.T @ own
                sums[:narrow, narrow:] += per_stock.T @ stocks
                sums[narrow:, narrow:] += weighted.T @ weighted
        return cls.unpacked(panel.names, sums[np.triu_indices_from(sums)])

    @classmethod
    def unpacked(cls, names: list[str], triangle: Vector) -> "CrossProducts":
        """The reverse of `packed`."""
        sums = np.zeros((2 + len(names),) * 2)
        upper = np.triu_indices_from(sums)
        sums[upper] = sums.T[upper] = triangle
        return cls(names, sums)

    def packed(self) -> Vector:
        """The upper triangle, row by row."""
        return self.sums[np.triu_indices_from(self.sums)]

    def __add__(self, other: "CrossProducts") -> "CrossProducts":
        return CrossProducts(self.names, self.sums + other.sums)

    @property
    def rows(self) -> int:
        return int(self.sums[0, 0])

    def select(self, names: Sequence[str]) -> "CrossProducts":
        kept = [0, 1, *(2 + self.names.index(name) for name in names)]
        return CrossProducts(list(names), self.sums[np.ix_(kept, kept)])

    def mse(self, intercept: float, slopes: Vector) -> float:
        """The mean squared error of that line."""
        weights = np.concatenate([[-intercept, 1], -slopes])
        return float(weights @ self.sums @ weights / self.rows)

    @property
    def means(self) -> Vector:
        """Of the target and then each feature."""
        means: Vector = self.sums[0, 1:] / self.rows
        return means

    @property
    def covariances(self) -> Vector:
        """Of the target and then each feature, with the number of rows as the divisor."""
        return self.sums[1:, 1:] / self.rows - np.outer(self.means, self.means)
