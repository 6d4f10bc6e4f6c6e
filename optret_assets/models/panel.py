"""The panel as a star: a row per contract, pointing at a row per stock and period."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float32]
Rows = NDArray[np.int64]
BATCH_ROWS = 2**15


@dataclass(frozen=True)
class Panel:
    """Contract `i` has the features `contracts[i]` followed by `stocks[stock_row[i]]`, called `names`."""

    names: list[str]
    contracts: Matrix
    stocks: Matrix
    stock_row: Rows

    def __len__(self) -> int:
        return len(self.contracts)

    def dense(self, rows: slice | int | Rows) -> Matrix:
        """Some rows in full. Ask for a batch: a large panel does not fit in memory this way."""
        return np.concatenate((self.contracts[rows], self.stocks[self.stock_row[rows]]), axis=-1)

    def batches(self, size: int = BATCH_ROWS) -> list[slice]:
        return [slice(start, start + size) for start in range(0, len(self), size)]

    def forecast_with(self, predict: Callable[[Matrix], Any]) -> Vector:
        """What `predict` gives for the dense rows, which it gets a batch at a time."""
        return np.concatenate([np.empty(0), *(predict(self.dense(batch)) for batch in self.batches())])

    def take(self, rows: slice | Rows) -> "Panel":
        """Those contracts, with only their own stocks."""
        used, stock_row = np.unique(self.stock_row[rows], return_inverse=True)
        return Panel(self.names, self.contracts[rows], self.stocks[used], stock_row)


def draw_rows(total: int, count: int, seed: int) -> Rows:
    """`count` different row numbers below `total`, in order."""
    return np.sort(np.random.default_rng(seed).choice(total, count, replace=False))
