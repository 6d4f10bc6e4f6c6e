"""The roster: which stocks each source has and for how long, and which spellings name the same stock."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

# A class of shares, such as BRK.B, which other vendors write BRK-B, BRK/B, BRK B or BRKB.
CLASS_SHARE = re.compile(r"([A-Z]{1,5})[./_ -]+([A-Z])")


@dataclass(frozen=True)
class Roster:
    """What the scan found of all the files' tickers, as each source spells them. Days are in ISO form.

    `days` has, by source and ticker, the first and the last day with a row. `ended` are the tickers that a source
    delists or renames. `splits` has the ticker, day and ratio of each change in a stock file's cumulative factor.
    `links` has each id, such as a secid, with each ticker that a file has beside it.
    """

    days: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    ended: dict[str, list[str]] = field(default_factory=dict)
    splits: list[tuple[str, str, float]] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)

    def spelling(self, source: str, ticker: str) -> str:
        """The name under which the source's rows are staged."""
        return self.respelled(source).get(ticker, ticker)

    def respelled(self, source: str) -> dict[str, str]:
        """The source's tickers that the quotes spell otherwise, each with their spelling."""
        return self._respelled.get(source, {})

    def last_days(self, source: str) -> dict[str, str]:
        """The last day of each of the source's stocks, under its staged name."""
        by_day = sorted(self.days.get(source, {}).items(), key=lambda item: item[1][1])
        return {self.spelling(source, ticker): last for ticker, (_, last) in by_day}

    @cached_property
    def gone(self) -> set[str]:
        """The staged names for which no more rows are expected."""
        return {self.spelling(source, ticker) for source, tickers in self.ended.items() for ticker in tickers}

    def unmatched(self, source: str, among: Iterable[str]) -> list[str]:
        """The source's tickers that name no stock of those other sources."""
        stocks = {name for other in among for name in self.last_days(other)}
        return sorted(set(self.last_days(source)) - stocks)

    @cached_property
    def _respelled(self) -> dict[str, dict[str, str]]:
        quoted = self.days.get("quotes", {})
        # Where one source has both BRKB and BRK.B, they are two stocks.
        distinct: set[str] = set()
        for tickers in self.days.values():
            capitals = {ticker.upper() for ticker in tickers}
            distinct |= {_bare(ticker) for ticker in capitals if _bare(ticker) != ticker} & capitals

        def stock(ticker: str) -> str:
            bare = _bare(ticker.upper())
            return f"{bare}." if bare in distinct and bare != ticker.upper() else bare

        # The spelling that was quoted first stands, so that a later vendor changes nothing before it.
        names = {stock(name): name for name in sorted(quoted, key=lambda name: (quoted[name][0], name), reverse=True)}
        has_capitals = all(name == name.upper() for name in quoted)

        # The quoted stocks that a link leads to, from a ticker or from an id.
        linked: dict[str, set[str]] = {}
        for one, other in (pair for link in self.links for pair in (link, link[::-1])):
            if stock(other) in names and stock(one) not in names:
                linked.setdefault(stock(one), set()).add(names[stock(other)])

        def spelling(ticker: str, beside: Collection[str]) -> str:
            if ticker in quoted and not CLASS_SHARE.fullmatch(ticker):
                return ticker
            # A link counts only if it leads to one stock, and the source does not have that stock already.
            if len(found := linked.get(stock(ticker), ())) == 1 and min(found) not in beside:
                return min(found)
            return names.get(stock(ticker), ticker.upper() if has_capitals else ticker)

        return {
            source: {ticker: name for ticker in sorted(tickers) if (name := spelling(ticker, tickers)) != ticker}
            for source, tickers in self.days.items()
        }


def _bare(ticker: str) -> str:
    """The ticker without the mark before its class."""
    found = CLASS_SHARE.fullmatch(ticker)
    return "".join(found.groups()) if found else ticker
