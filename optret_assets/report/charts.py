"""Drawing charts: the report's as SVG to place inline, and the UI's as PNG."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from optret_assets.lake.notes import Bars, Chart, Curves

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
INK, RULE = "#333333", "#e3e3e3"
WIDTH, HEIGHT = 9.2, 3.2  # inches
FEW_POINTS = 12  # up to this many, each point gets a marker, and a date a label of its own
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "font.size": 10,
    "text.parse_math": False,
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "grid.color": RULE,
    "legend.frameon": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.{kind}.size": 0 for axis in "xy" for kind in ("major", "minor")},
}
LEGEND_CHARACTERS, HANDLE_CHARACTERS = 115, 8  # that fit on a line, and that a sample of colour takes

Drawing = Callable[[Figure], None]


def _picture(drawing: Drawing, name: str, is_simulated: bool, kind: Literal["svg", "png"]) -> bytes:
    # The fixed salt makes the element ids, and so the whole report, the same in every build.
    with matplotlib.rc_context(STYLE | {"svg.hashsalt": name}):
        figure = Figure(figsize=(WIDTH, HEIGHT), layout="constrained")
        drawing(figure)
        if is_simulated:  # on the chart itself, which may be copied out of the report
            figure.suptitle("simulated data", x=0.995, horizontalalignment="right", fontsize=9, color=INK)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=110, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return file.getvalue()


def svg(chart: Chart | Drawing, name: str, is_simulated: bool) -> str:
    """`name` sets its element ids apart from those of the page's other charts."""
    picture = _picture(chart if callable(chart) else partial(_draw, chart), name, is_simulated, "svg")
    return picture[picture.index(b"<svg") :].decode()


def png(chart: Chart, is_simulated: bool) -> bytes:
    """For the UI."""
    return _picture(partial(_draw, chart), "", is_simulated, "png")


def percent_axis(axes: Axes, which: Literal["x", "y"], label: str = "") -> None:
    """Make that the axis of the values, which are decimals."""
    value_axis(axes, which, label, is_percent=True)


def value_axis(axes: Axes, which: Literal["x", "y"], label: str = "", is_percent: bool = False) -> None:
    """Make that the axis of the values."""
    axis, zero_line = (axes.xaxis, axes.axvline) if which == "x" else (axes.yaxis, axes.axhline)
    if is_percent:
        axis.set_major_formatter(PercentFormatter(1))
    axis.set_label_text(label)
    axis.grid(visible=True)
    zero_line(0, color=INK, linewidth=0.8)


def legend(axes: Axes) -> None:
    """Above the axes, on more lines if one is too short."""
    _, labels = axes.get_legend_handles_labels()
    widths = [len(label) + HANDLE_CHARACTERS for label in labels]
    columns = 6 if sum(widths[:6]) <= LEGEND_CHARACTERS else max(LEGEND_CHARACTERS // max(widths), 1)
    axes.legend(ncols=columns, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)


def _draw(chart: Chart, figure: Figure) -> None:
    axes = figure.subplots()
    if isinstance(chart, Curves):
        _curves(chart, axes)
    else:
        _bars(chart, axes)
        figure.set_figheight(max(HEIGHT, 1 + 0.3 * len(chart.values) * chart.is_horizontal))
    legend(axes)


def _curves(chart: Curves, axes: Axes) -> None:
    for name, line in chart.lines.items():
        axes.plot(line.index, line, label=name, linewidth=1.8, marker="o" if len(line) <= FEW_POINTS else "")
    value_axis(axes, "y", chart.y_label, chart.is_percent)
    axes.set_xlabel(chart.x_label)
    points = max((line.index for line in chart.lines.values()), key=len, default=pd.Index([]))
    if chart.is_logarithmic:
        axes.set_xscale("log")
    elif isinstance(points, pd.DatetimeIndex) and len(points) <= FEW_POINTS:
        axes.set_xticks(points, points.strftime("%d %b\n%Y"))
    elif isinstance(points, pd.DatetimeIndex):
        axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator(), show_offset=False))  # type: ignore[no-untyped-call]
    elif len(points) <= FEW_POINTS:
        axes.set_xticks(points)


def _bars(chart: Bars, axes: Axes) -> None:
    values, places = chart.values.astype(float), np.arange(len(chart.values))
    width = 0.8 / len(values.columns)
    for index, (name, column) in enumerate(values.items()):
        (axes.barh if chart.is_horizontal else axes.bar)(
            places - 0.4 + (index + 0.5) * width, column, width, label=name
        )
    names = axes.yaxis if chart.is_horizontal else axes.xaxis
    names.set_ticks(places, [str(label) for label in values.index])
    names.set_label_text(chart.x_label)
    names.set_inverted(chart.is_horizontal)
    value_axis(axes, "x" if chart.is_horizontal else "y", chart.y_label, chart.is_percent)
