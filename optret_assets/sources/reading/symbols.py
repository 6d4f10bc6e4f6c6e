"""Finding the column of option symbols in a file whose layout and settings name no root."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice

from optret_assets.sources.layouts import Formula
from optret_assets.sources.reading.files import DataFile
from optret_assets.sources.reading.headers import rows_below, text_columns
from optret_assets.sources.reading.matching import Origin, Reading

SAMPLE_ROWS = 5
# The root, the expiry, C or P, and the strike: AAA1240419C00095000, O:AAA1240419C00095000, .AAA1240419C95,
# AAA1_041924C95.5, or the first with its root padded by spaces. The reader's SQL uses the same pattern.
SYMBOL = re.compile(r"(?i)^\s*(?:[A-Z]+:|[.-])?(\^?\d*[A-Z][A-Z\d./-]*?)[ _]*(?:20)?\d{6}[CP]\d+\b")
ROOT = Formula("root_in_symbol({symbol:text})")
TICKER = Formula("coalesce(symbol_ticker({symbol:text}), {symbol:text})")
TERMS = {
    "expiry": Formula("symbol_expiry({symbol:symbol})"),
    "is_call": Formula("symbol_is_call({symbol:symbol})"),
    "strike": Formula("symbol_strike({symbol:symbol})"),
}


def symbol_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The positions at which most of the rows have an option's symbol."""
    counts = Counter(position for row in rows for position, cell in enumerate(row) if SYMBOL.match(cell))
    return sorted(position for position, count in counts.items() if 2 * count > len(rows))


def with_roots(file: DataFile, reading: Reading) -> Reading:
    """Take each contract's root from its symbol, whatever that column is named or was mapped to.

    If that is the column of `underlying` or of one of the contract's terms, those come from the symbol too.
    """
    if "ss_flag" in reading.fields:  # OptionMetrics' own mark of an adjusted contract
        return reading
    with closing(rows_below(file, reading.header, text_columns(file, reading.header))) as rows:
        positions = symbol_columns(list(islice(rows, SAMPLE_ROWS)))
    if not positions:
        return reading
    parts = []
    for part in reading.parts:
        found = {"root": Origin(ROOT, (positions[0],))} | part
        for name, formula in {"underlying": TICKER, **TERMS}.items():
            if (origin := part.get(name)) and len(origin.positions) == 1 and origin.positions[0] in positions:
                found[name] = Origin(formula, origin.positions * len(formula.columns))
        parts.append(found)
    return replace(reading, parts=parts)
