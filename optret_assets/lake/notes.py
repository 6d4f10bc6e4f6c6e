"""What a step can show beside its result in the UI."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Curves:
    """A chart: each line is a series of decimals, shown as percentages, over its own index of numbers or dates.

    Without `is_percent` the values are shown as they are.
    """

    x_label: str
    y_label: str
    lines: dict[str, "pd.Series[float]"]
    is_logarithmic: bool = False
    is_percent: bool = True


@dataclass(frozen=True)
class Bars:
    """A chart: a group of bars for each row of decimals, with a bar for each column."""

    x_label: str
    y_label: str
    values: pd.DataFrame
    is_horizontal: bool = False
    is_percent: bool = True


WARNING = "warning"  # the name of a note that the run also tells its user
Chart = Curves | Bars
Note = int | float | str | Path | pd.DataFrame | Chart
