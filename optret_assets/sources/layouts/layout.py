"""What a layout declares."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from string import Formatter
from typing import Literal

from optret_assets.settings.sources import Adjustment

DateOrder = Literal["mdy", "dmy"]
# A column's name, or several of which the first that the file has counts.
Names = str | tuple[str, ...]
TICKER_NAMES = ("ticker", "symbol", "act_symbol", "underlying_symbol")
_IGNORED = str.maketrans("", "", " _./[]'\"\xa0\ufeff\u200b")


class Formula(str):
    """SQL that stands in for a column. `{name:kind}` is that column, parsed as that kind of field."""

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The name and kind of each column that it reads."""
        return [(name, kind) for _, name, kind, _ in Formatter().parse(self) if name is not None and kind]

    def filled(self, cells: list[str]) -> str:
        """With SQL for each of `columns`."""
        texts = [text for text, *_ in Formatter().parse(self)]
        return "(" + "".join(text + cell for text, cell in zip(texts, [*cells, ""], strict=False)) + ")"


@dataclass(frozen=True)
class Layout:
    """A vendor's files. A header that has most of `signature` is taken for this layout.

    - `columns` maps fields to the vendor's names. A field also goes by its own name, unless it maps to ().
    - `parts` are further mappings, each of which makes a row of its own from one line: a call and a put, say.
    - `divided_at` is the column between two `parts` that use the same names. They share those in `columns`.
    - `also_needs` are fields without which the file would be misread, and `excused` those that it may lack.
    - `from_name` are fields that the file's name or title supplies if no column does.
    - `before_the_close` is set where the title has the time of a download. It names the files saved in trading hours.
    - `date_order` holds for a file whose own dates do not show one.
    - `other_lines` matches the date's cell on lines that are no rows, such as a footer.
    - `only` is a column and the values that it has on the rows that are wanted, in a file that has other kinds too.
    - `market` is the built-in market that alone has such files, and `date_format` is tried first, for speed.
    - `has_spare_delimiters` lets any line end in one. Otherwise that is the sign of a cell that was cut in two.
    - `is_binding` applies it even to a file that `columns` describes in full, which is otherwise the user's own.
    - `letter_codes` are columns of numbers in which a letter stands for a missing value.
    - `adjusted_for` says that the vendor rewrites history: prices for later events, and names after a change.
    - `bad_date` is the remedy for a date that does not parse.
    """

    name: str
    signature: tuple[Names, ...] = ()
    columns: Mapping[str, Names] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    parts: tuple[Mapping[str, Names], ...] = ()
    divided_at: str | None = None
    also_needs: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()
    from_name: tuple[str, ...] = ()
    before_the_close: str | None = None
    date_order: DateOrder | None = None
    other_lines: str | None = None
    only: tuple[str, tuple[str, ...]] | None = None
    market: str | None = None
    date_format: str | None = None
    has_spare_delimiters: bool = False
    is_binding: bool = False
    letter_codes: tuple[str, ...] = ()
    adjusted_for: Adjustment = "nothing"
    trusted_greeks: bool = False
    bad_date: str | None = None

    def fits(self, keys: Collection[str]) -> bool:
        """Whether a header with those keys is of this layout."""
        found = sum(any(key(name) in keys for name in each(names)) for names in self.signature)
        return 2 * found > len(self.signature)


DESCRIBED = Layout("described")  # by `columns` and `units` alone


def key(name: str) -> str:
    """A column's name without its case, spaces and brackets: `[Open Interest]` is `open_interest`.

    R saves that name as `X.Open.Interest.`.
    """
    return re.sub(r"^x(?=\..*\.$)", "", name.strip().casefold()).translate(_IGNORED)


def each(names: Names) -> tuple[str, ...]:
    """One name stands for a tuple of one."""
    return (names,) if isinstance(names, str) else names
