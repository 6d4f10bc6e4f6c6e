"""What a report is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from optret_assets.report.formats import Format, text
from optret_assets.report.labels import LABELS


@dataclass(frozen=True)
class Sheet:
    """A table of raw values. `every` prints all its numbers alike, for a table whose columns are not fields.

    `labels` gives the heading and format of columns that labels.py lacks, or heads otherwise.
    """

    title: str
    rows: pd.DataFrame
    note: str = ""
    every: Format | None = None
    is_folded: bool = False
    labels: Mapping[str, tuple[str, Format]] = field(default_factory=dict)

    def _label(self, column: str) -> tuple[str, Format]:
        if column in self.labels:
            return self.labels[column]
        if self.every:
            return (
                (column, self.every)
                if self.rows[column].dtype.kind == "f"
                else (column.replace("_", " ").capitalize(), text)
            )
        return LABELS.get(column, (column.replace("_", " ").capitalize(), text))

    @property
    def _columns(self) -> list[str]:
        """A column with no value, such as t in a short sample, is left out."""
        return [column for column in self.rows if self.rows[column].notna().any()]  # type: ignore[misc]

    @property
    def shown(self) -> pd.DataFrame:
        """As text, under its headings."""
        labels = {column: self._label(column) for column in self._columns}
        return pd.DataFrame({heading: self.rows[name].map(format) for name, (heading, format) in labels.items()})

    @property
    def is_text(self) -> list[bool]:
        """For each column that is shown."""
        return [self._label(column)[1] is text for column in self._columns]


@dataclass(frozen=True)
class Picture:
    """A chart, as SVG."""

    title: str
    svg: str
    note: str = ""


@dataclass(frozen=True)
class Absent:
    """An analysis that cannot be made, and what would supply it."""

    title: str
    needs: str


@dataclass(frozen=True)
class Finding:
    """A question and its answer."""

    question: str
    answer: str


Exhibit = Sheet | Picture | Absent | Finding | str


@dataclass(frozen=True)
class Section:
    """Exhibits under a heading. A plain string is a paragraph."""

    title: str
    exhibits: Sequence[Exhibit]
