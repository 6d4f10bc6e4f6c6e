"""Small samples with a known signal."""

import numpy as np

from optret_assets.models.estimator import Search
from optret_assets.models.panel import Panel
from optret_assets.models.sample import Sample

QUICK = Search("quick", seed=0, threads=1)


def line(x):
    return 0.05 * x[:, 0] - 0.02 * x[:, -1] + 0.01


def interaction(x):
    """Of a contract's feature and a stock's."""
    return 0.1 * (np.abs(x[:, 0]) - 0.5) * np.sign(x[:, -1])


def sample(seed, rows=3000, own=3, shared=4, signal=line):
    rng = np.random.default_rng(seed)
    panel = Panel(
        [f"x{index}" for index in range(own + shared)],
        rng.uniform(-1, 1, (rows, own)).astype(np.float32),
        rng.uniform(-1, 1, (rows // 10, shared)).astype(np.float32),
        rng.integers(rows // 10, size=rows),
    )
    return Sample.of(panel, signal(dense(panel)) + rng.normal(0, 0.005, rows))


def dense(panel):
    return np.hstack([panel.contracts, panel.stocks[panel.stock_row]]).astype(float)
