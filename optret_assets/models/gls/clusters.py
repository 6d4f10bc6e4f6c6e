"""The errors' covariance. The contracts of one stock and period are a cluster, and share one volatility shock."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optret_assets.models.panel import Rows, Vector

MOST_CORRELATION = 0.9  # beyond it, next to nothing would be learned of the differences between stocks


def shared_variance(cluster: Rows, errors: Vector) -> float:
    """That of the errors' shared part over that of their own, from the products of two errors of one cluster."""
    centred, sizes = errors - errors.mean(), np.bincount(cluster)
    products = np.square(np.bincount(cluster, centred)).sum() - np.square(centred).sum()
    if_all_shared = (sizes * (sizes - 1)).sum() * centred.var()
    correlation = float(np.clip(products / if_all_shared, 0, MOST_CORRELATION)) if if_all_shared else 0.0
    return correlation / (1 - correlation)


@dataclass(frozen=True)
class Clusters:
    """Row `i` belongs to `cluster[i]`. The shared part of its error has `shared` times the variance of its own."""

    cluster: Rows
    shared: float

    @cached_property
    def discount(self) -> Vector:
        """For each cluster, the share of its errors' sum that is taken off each of them."""
        discount: Vector = self.shared / (1 + self.shared * np.bincount(self.cluster))
        return discount

    def weighted(self, errors: Vector) -> Vector:
        """The inverse of the covariance times the errors, which is the gradient of the loss."""
        return errors - (self.discount * np.bincount(self.cluster, errors))[self.cluster]

    def product(self, one: Vector, other: Vector) -> float:
        """Their inner product under that inverse. That of the errors with themselves is twice the loss."""
        return float((one * self.weighted(other)).sum())
