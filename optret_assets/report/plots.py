"""The report's charts that are neither lines nor bars."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from optret_assets.report.charts import COLOURS, INK, legend, percent_axis
from optret_assets.report.labels import MONEYNESS

MOST_POINTS = 3000  # of one characteristic; more only make the chart darker and the page larger
STEPS = 10  # of a curve across the ranks


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.iloc[:: len(rows) // MOST_POINTS + 1]


def bee_swarm(dependence: pd.DataFrame, names: list[str], figure: Figure) -> None:
    """One model's rows of `shap_dependence`: a row of points per characteristic, coloured by its rank."""
    import shap

    wide = _thinned(dependence.pivot(index=["formation_date", "contract_id"], columns="characteristic"))
    values, ranks = (pd.DataFrame(wide[column])[names].to_numpy() for column in ("shap", "feature"))
    figure.set_figheight(4.4)
    axes, state = figure.subplots(), np.random.get_state()
    np.random.seed(0)  # the plot shuffles with the global generator
    explanation = shap.Explanation(values, data=ranks, feature_names=names)
    shap.plots.beeswarm(explanation, ax=axes, show=False, plot_size=None, s=7, color_bar_label="Its rank")
    np.random.set_state(state)
    percent_axis(axes, "x")
    axes.set_xlabel("SHAP value: what it adds to the forecast", fontsize=10)
    axes.tick_params(labelsize=10)


def _by_rank(rows: pd.DataFrame) -> "pd.Series[float]":
    means = rows.groupby(pd.cut(rows["feature"], np.linspace(-1, 1, STEPS + 1).tolist(), include_lowest=True))
    return means["shap"].mean().set_axis(means["feature"].mean())


def dependence(rows: pd.DataFrame, names: list[str], models: list[str], figure: Figure) -> None:
    """A panel per characteristic: the first model's values as points, and each model's mean along the ranks."""
    figure.set_figheight(4.8)
    panels = figure.subplots(2, 3, sharex=True)
    for axes, name in zip(panels.flat, names, strict=False):
        own = rows[rows["characteristic"] == name]
        points = _thinned(own[own["model"] == models[0]])
        axes.scatter(points["feature"], points["shap"], s=4, alpha=0.2, linewidths=0, rasterized=True)
        for model, colour in zip(models, COLOURS, strict=False):
            axes.plot(_by_rank(own[own["model"] == model]), color=colour, label=model)
        percent_axis(axes, "y")
        axes.set_xlabel(f"Rank of {name}")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=len(models))


def dependence_by_bucket(rows: pd.DataFrame, figure: Figure) -> None:
    """A panel per characteristic of one model, with a curve per bucket: solid if short-term and dashed if long."""
    figure.set_figheight(3.8)
    panels = figure.subplots(1, rows["characteristic"].nunique(), squeeze=False)[0]
    lines = {}
    for axes, (name, own) in zip(panels, rows.groupby("characteristic"), strict=True):
        for bucket, some in own.groupby("bucket"):
            term, _, kind = str(bucket).split("_", 2)
            style = "-" if term == "short" else "--"
            [lines[str(bucket)]] = axes.plot(_by_rank(some), style, color=COLOURS[MONEYNESS.index(kind)], marker=".")
        percent_axis(axes, "y")
        axes.set_xlabel(f"Rank of {name}")
    figure.legend(list(lines.values()), list(lines), loc="outside lower center", ncols=5, fontsize=8.5)


def histogram(means: "pd.Series[float]", marks: Mapping[str, float], figure: Figure) -> None:
    """The mean returns of the one-characteristic sorts, with a line for each model."""
    axes = figure.subplots()
    axes.hist(means.dropna(), bins=30, color="#b9c0c7")
    for (name, mean), colour in zip(marks.items(), COLOURS, strict=False):
        axes.axvline(mean, color=colour, linewidth=2, label=name)
    percent_axis(axes, "x", "Mean H-L return")
    axes.set_ylabel("Characteristics", color=INK)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes)
