"""Charts: the report's, as SVG to place inline, and the UI's, as PNG."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from optret_assets.lake.notes import Curves

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
INK, RULE = "#333333", "#e3e3e3"
FEW_PERIODS = 12  # up to this many, each period gets a marker and a label of its own


class Chart:
    """One set of axes in the report's style. `picture` holds the result once the block ends."""

    picture: bytes

    def __init__(self, kind: Literal["svg", "png"] = "svg") -> None:
        self._kind = kind

    @property
    def svg(self) -> str:
        return self.picture[self.picture.index(b"<svg") :].decode()

    @contextmanager
    def drawing(self, y_label: str, is_simulated: bool) -> Iterator[Axes]:
        # The fixed salt makes the element ids, and so the whole report, the same in every build.
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": y_label, "font.size": 10}):
            figure = Figure(figsize=(8.4, 3.2), layout="constrained")
            axes = figure.subplots()
            axes.set_prop_cycle(color=COLOURS)
            axes.spines[["top", "right", "left"]].set_visible(False)
            axes.grid(axis="y", color=RULE)
            axes.set_axisbelow(True)
            axes.tick_params(length=0, colors=INK)
            axes.axhline(0, color=INK, linewidth=0.8)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.set_ylabel(y_label, color=INK)
            if is_simulated:  # on the chart itself, which may be copied out of the report
                axes.set_title("simulated data", loc="right", fontsize=9, color=INK)
            yield axes
            axes.legend(
                frameon=False,
                ncols=4 if self._kind == "png" else 6,
                loc="lower left",
                bbox_to_anchor=(0, 1),
                borderaxespad=0,
            )
            file = io.BytesIO()
            figure.savefig(file, format=self._kind, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        self.picture = file.getvalue()


def lines(values: pd.DataFrame, y_label: str, is_simulated: bool) -> str:
    """A line per column, over an index of dates."""
    chart, is_short = Chart(), len(values) <= FEW_PERIODS
    with chart.drawing(y_label, is_simulated) as axes:
        for name, column in values.items():
            axes.plot(values.index, column, label=name, linewidth=1.8, marker="o" if is_short else "")
        axes.set_xlabel("Formation date", color=INK)
        if is_short:
            axes.set_xticks(values.index, pd.DatetimeIndex(values.index).strftime("%d %b\n%Y"))
        else:
            axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator(), show_offset=False))  # type: ignore[no-untyped-call]
    return chart.svg


def bars(values: pd.DataFrame, x_label: str, y_label: str, is_simulated: bool) -> str:
    """A group of bars per row, with a bar per column."""
    chart, width = Chart(), 0.8 / len(values.columns)
    with chart.drawing(y_label, is_simulated) as axes:
        for index, (name, column) in enumerate(values.items()):
            axes.bar([row - 0.4 + (index + 0.5) * width for row in range(len(values))], column, width, label=name)
        axes.set_xticks(range(len(values)), [str(label) for label in values.index])
        axes.set_xlabel(x_label, color=INK)
    return chart.svg


def curves_png(curves: Curves, is_simulated: bool) -> bytes:
    """A step's chart for the UI."""
    chart = Chart("png")
    with chart.drawing(curves.y_label, is_simulated) as axes:
        for name, line in curves.lines.items():
            axes.plot(line.index, line, label=name, linewidth=1.6, marker="o" if len(line) <= FEW_PERIODS else "")
        axes.set_xlabel(curves.x_label, color=INK)
        axes.set_xscale("log" if curves.is_logarithmic else "linear")
    return chart.picture
