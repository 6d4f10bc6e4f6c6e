"""The header of yfinance's `download`, which gives each column a name on one line and a ticker on another."""

import re
from collections.abc import Sequence
from itertools import accumulate, zip_longest

PLAIN_TICKER = re.compile(r"\^?[A-Z][A-Z\d.-]*")
ANY_TICKER = re.compile(r"[\w^.=&/ -]*")
# How pandas writes the two into one name, in a typed file.
PAIR = re.compile(r"\('(.*)', '(.*)'\)")

Columns = tuple[tuple[str, ...], tuple[str, ...]]  # each one's name, and its ticker or else ""


def from_lines(upper: Sequence[str], lower: Sequence[str]) -> Columns | None:
    """None unless the two lines are such a header. The tickers are on the upper one with `group_by="ticker"`."""
    pairs = [(above.strip(), below.strip()) for above, below in zip_longest(upper, lower, fillvalue="")]
    if len(pairs) < 2:
        return None
    (upper_label, lower_label), *others = pairs
    is_labelled = "ticker" in (upper_label.casefold(), lower_label.casefold())
    if lower_label.casefold() not in ("", "ticker", "price"):
        return None
    # In a workbook, one cell spans the columns that share it.
    spanned = accumulate(others, lambda left, pair: (pair[0] or (pair[1] and left[0]), pair[1]))
    found = _columns([("Price" if is_labelled else upper_label, ""), *spanned])
    # Saved without the index, the lines lack their labels. Then only its shape tells one from a row with no date.
    if (
        found
        and not is_labelled
        and not all(PLAIN_TICKER.fullmatch(t) for n, t in [*zip(*found, strict=True)][1:] if n)
    ):
        return None
    return found


def from_names(names: Sequence[str]) -> Columns | None:
    """The same for the names of a typed file."""
    return _columns([(found[1], found[2]) if (found := PAIR.fullmatch(name)) else (name, "") for name in names])


def _columns(pairs: list[tuple[str, str]]) -> Columns | None:
    """Every ticker has a close. A column with nothing on the lower line belongs to all of them."""
    if any(lower.casefold() == "close" for _, lower in pairs):
        pairs = [(lower, upper) if lower else (upper, "") for upper, lower in pairs]
    names, tickers = tuple(name for name, _ in pairs), tuple(ticker for _, ticker in pairs)
    priced = {ticker for name, ticker in pairs if name.casefold() == "close"}
    is_download = priced and priced == set(tickers) - {""} and all(map(ANY_TICKER.fullmatch, priced))
    return (names, tickers) if is_download else None
