"""The report's charts, as SVG to place inline."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
INK, RULE = "#333333", "#e3e3e3"
FEW_PERIODS = 12  # up to this many, each period gets a marker and a label of its own


class Chart:
    """One set of axes in the report's style. `svg` holds the result once the block ends."""

    svg: str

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
            axes.legend(frameon=False, ncols=6, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
            text = io.StringIO()
            figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        self.svg = text.getvalue()[text.getvalue().index("<svg") :]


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
