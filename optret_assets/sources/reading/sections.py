"""A line may hold several rows side by side, under the same names. Each then has a section of the columns."""

from collections.abc import Mapping
from dataclasses import dataclass

from optret_assets.sources.layouts import Formula, Layout
from optret_assets.sources.layouts.layout import Names, each, key
from optret_assets.sources.reading.headers import Header


@dataclass(frozen=True)
class Section:
    """The columns of one row, where they lie in the line, and the layout's mapping for that row."""

    header: Header
    positions: list[int]
    columns: Mapping[str, Names]


def sections(header: Header, layout: Layout) -> list[Section]:
    """One for each row that a line makes."""
    everything = list(range(len(header.names)))
    if header.tickers:
        by_ticker: dict[str, list[int]] = {}
        for position, ticker in enumerate(header.tickers):
            by_ticker.setdefault(ticker, []).append(position)
        shared = by_ticker.pop("", [])
        return [_cut(header, shared + own, {"underlying": Formula(f"'{name}'")}) for name, own in by_ticker.items()]
    if layout.divided_at and (middle := header.positions(layout.divided_at)):
        named = {key(name) for names in layout.columns.values() for name in each(names)}
        shared = [position for position in everything if header.keys[position] in named]
        halves = (everything[: middle[0]], everything[middle[0] :])
        return [_cut(header, sorted({*shared, *half}), part) for half, part in zip(halves, layout.parts, strict=True)]
    parts = [part for part in layout.parts if _has_any(header, part)] or [{}]
    return [Section(header, everything, part) for part in parts]


def columns_of(name: str) -> list[str]:
    """Those that a formula reads, or else the name itself."""
    return [column for column, _ in name.columns] if isinstance(name, Formula) else [name]


def _cut(header: Header, positions: list[int], columns: Mapping[str, Names]) -> Section:
    return Section(Header(tuple(header.names[position] for position in positions)), positions, columns)


def _has_any(header: Header, part: Mapping[str, Names]) -> bool:
    names = (name for names in part.values() for name in each(names))
    return any(key(column) in header.keys for name in names for column in columns_of(name))
