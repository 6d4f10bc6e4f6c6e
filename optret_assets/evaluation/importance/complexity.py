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
    pairs = zip(*(np.ascontiguousarray(rows[important.index].T, float) for rows in (features, values)), strict=True)
    measures = pd.DataFrame([(nonlinearity(*pair), *interaction(*pair)) for pair in pairs], important.index, MEASURES)
    return {"rows": len(values), "important": len(important), **weighted_means(measures, important)}


def weighted_means(rows: pd.DataFrame, weights: "pd.Series[float]") -> dict[str, float]:
    """Of each column, over the rows in which it has a value."""
    totals = rows.notna().mul(weights, axis="index").sum().replace(0, np.nan)
    return {str(name): mean for name, mean in (rows.mul(weights, axis="index").sum() / totals).items()}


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
    bins = np.minimum((ranks + 1) / 2 * BINS // 1, BINS - 1)
    ordered = values[np.lexsort((values, bins))]
    counts = np.unique(bins, return_counts=True)[1]
    if counts.max() < 2:
        return np.nan, np.nan
    starts = counts.cumsum() - counts
    deviations = ordered - np.repeat(np.add.reduceat(ordered, starts) / counts, counts)
    sds = np.sqrt(np.add.reduceat(deviations**2, starts) / np.maximum(counts - 1, 1))
    low, high = (np.interp(starts + share * (counts - 1), np.arange(len(ordered)), ordered) for share in (0.25, 0.75))
    weights = counts * (counts > 1)
    return float(np.average(sds, weights=weights)), float(np.average(high - low, weights=weights))
