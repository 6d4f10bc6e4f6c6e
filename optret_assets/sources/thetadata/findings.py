"""What a pull has to tell its user, gathered so that each kind of thing is said once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from optret_assets.errors import name_some
from optret_assets.sources.thetadata.endpoints import OPEN_INTEREST, Endpoint
from optret_assets.sources.thetadata.history import Limit

DaysByTicker = dict[str, list[date]]


def _by_endpoint() -> dict[Endpoint, DaysByTicker]:
    return defaultdict(lambda: defaultdict(list))


@dataclass
class Findings:
    """`empty` days had no rows, `awaited` ones have none yet, and `late` ones changed after later data had come."""

    empty: dict[Endpoint, DaysByTicker] = field(default_factory=_by_endpoint)
    awaited: dict[Endpoint, DaysByTicker] = field(default_factory=_by_endpoint)
    late: DaysByTicker = field(default_factory=lambda: defaultdict(list))
    refused: dict[str, str] = field(default_factory=dict)

    def notices(self, limits: Mapping[Endpoint, Limit], without_rows: Mapping[Endpoint, list[str]]) -> Iterator[str]:
        """Of a pull that came to its end. `without_rows` are the tickers of which nothing is stored."""
        for endpoint, limit in limits.items():
            lack = f"The plan has no {endpoint.subject}{f' before {limit.first}' if limit.first else ''}"
            setting = "open_interest = false" if endpoint is OPEN_INTEREST else f"start = {limit.first}"
            yield f"{lack} ({limit.words}). To stop asking, set {setting} under [thetadata]."
        for ticker, words in self.refused.items():
            yield f"Skipped {ticker}: the terminal answered {words}."
        for endpoint, tickers in without_rows.items():
            if unknown := [ticker for ticker in tickers if ticker not in self.refused]:
                yield f"ThetaData has no {endpoint.subject} at all for {', '.join(unknown)}. Check `tickers`."
        yield from self.about_days(without_rows)

    def about_days(self, without_rows: Mapping[Endpoint, list[str]]) -> Iterator[str]:
        """The days of a ticker that has no rows at all are not listed."""
        for found, words in ((self.empty, "."), (self.awaited, " yet. The next pull asks again.")):
            for endpoint, days in found.items():
                if listed := _listed({t: d for t, d in days.items() if t not in without_rows.get(endpoint, ())}):
                    yield f"There are no rows of {endpoint.subject} for {listed}{words}"
        if listed := _listed(self.late):
            yield (
                f"Days that earlier pulls had reached have new or changed rows: {listed}. `optret run` forms those "
                "days again, and `optret diff` then shows the effect. Forecasts as first issued stay."
            )


def _listed(days: DaysByTicker) -> str:
    return name_some([f"{ticker} ({_in_words(sorted(set(own)))})" for ticker, own in days.items() if own])


def _in_words(days: list[date]) -> str:
    return f"{len(days)} days from {days[0]} to {days[-1]}" if days[1:] else str(days[0])
