"""What a step can show beside its result in the UI."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Curves:
    """A chart: each line is a series of decimals, shown as percentages, over its own index."""

    x_label: str
    y_label: str
    lines: dict[str, "pd.Series[float]"]
    is_logarithmic: bool = False


Note = int | float | str | Path | pd.DataFrame | Curves
