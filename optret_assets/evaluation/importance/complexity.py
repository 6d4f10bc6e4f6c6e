"""The three measures of complexity in the paper's Table 5."""

import numpy as np
import pandas as pd

from optret_assets.models.panel import Vector

IMPORTANT_SHARE = 0.01
BANDWIDTH = 0.05
BINS = 100
MEASURES = ("nonlinearity", "interaction_sd", "interaction_iqr")


def complexity(features: pd.DataFrame, values: pd.DataFrame) -> dict[str, float]:
    """For rows with those ranks and SHAP values: each important characteristic's measures, weighted by importance."""
    sizes = values.abs().mean()
    important = sizes[sizes > IMPORTANT_SHARE * sizes.sum()]
    pairs = [(features[name].to_numpy(float), values[name].to_numpy()) for name in important.index]
    measures = pd.DataFrame([(nonlinearity(*pair), *interaction(*pair)) for pair in pairs], important.index, MEASURES)
    means = measures.mul(important, axis="index").sum() / measures.notna().mul(important, axis="index").sum().replace(0, np.nan)
    return {"rows": len(values), "important": len(important), **dict(zip(MEASURES, means, strict=True))}


def nonlinearity(ranks: Vector, values: Vector) -> float:
    """How far the Nadaraya-Watson smooth of the values, taken at the nearest hundredth, strays from a line."""
    points, nearest = np.unique(ranks.round(2), return_inverse=True)
    kernel = np.exp(-0.5 * ((points[:, None] - ranks) / BANDWIDTH) ** 2)
    smooth = ((kernel * values).sum(axis=1) / kernel.sum(axis=1))[nearest]
    centred = ranks - ranks.mean()
    slope = (centred * smooth).sum() / (centred**2).sum() if len(points) > 1 else 0
    return float(np.std(smooth - slope * centred))


def interaction(ranks: Vector, values: Vector) -> tuple[float, float]:
    """The standard deviation and the interquartile range within the bins that have two rows, weighted by count."""
    bins = pd.Series(values).groupby(np.minimum((ranks + 1) / 2 * BINS // 1, BINS - 1))
    counts = bins.size().loc[lambda sizes: sizes > 1]
    if counts.empty:
        return np.nan, np.nan
    ranges = bins.quantile(0.75) - bins.quantile(0.25)
    return (bins.std() * counts).sum() / counts.sum(), (ranges * counts).sum() / counts.sum()
