"""What a pull will fetch: which sources, and which of their months. All of it is checked before any download."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from optret_assets.errors import OptretError
from optret_assets.market.calendar import NYSE
from optret_assets.months import first_day, last_day, month_of, months_between, shift
from optret_assets.settings.sample import Study
from optret_assets.sources.wrds.server import Server
from optret_assets.sources.wrds.survey import Extent, UnavailableError, check, find_extent, relation
from optret_assets.sources.wrds.tables import CRSP_LINKS, QUOTES, WrdsTable

FIRST_MONTH = "1996-01"  # of OptionMetrics; CRSP's history before its look-back is of no use


@dataclass(frozen=True)
class Scope:
    """The study's first month and last day on the server, the monthly tables' extents, and why any is skipped."""

    first: str
    until: date
    extents: dict[str, Extent]
    skipped: dict[str, str]

    @property
    def last(self) -> str:
        return month_of(self.until)

    def first_of(self, table: WrdsTable) -> str:
        """The first month of the table's look-back."""
        return shift(self.first, -table.look_back)

    def months(self, table: WrdsTable) -> list[str]:
        """The months to have of a table; none if it is skipped or fetched whole."""
        if not table.dated_by or table.source in self.skipped:
            return []
        extent = self.extents[table.source]
        return months_between(max(self.first_of(table), month_of(extent.oldest)), month_of(self._end_of(table)))

    def days(self, table: WrdsTable, month: str) -> tuple[date, date]:
        """The first and last day to fetch of a month."""
        return first_day(month), min(last_day(month), self._end_of(table))

    def completes(self, table: WrdsTable, month: str) -> bool:
        """Whether those days reach the month's last trading day."""
        return self._end_of(table) >= NYSE.last_trading_day(last_day(month))

    def _end_of(self, table: WrdsTable) -> date:
        return min(self.until, self.extents[table.source].newest)


def find_scope(server: Server, tables: list[WrdsTable], study: Study, notify: Callable[[str], None]) -> Scope:
    """Survey the server. A table that the returns need stops the pull if it is unavailable."""
    extents: dict[str, Extent] = {}
    skipped: dict[str, str] = {}

    @contextmanager
    def skipping(table: WrdsTable) -> Iterator[None]:
        try:
            yield
        except UnavailableError as error:
            if table.required:
                raise
            skipped[table.source] = error.cause

    for table in tables:
        with skipping(table):
            if table.dated_by:
                extents[table.source] = find_extent(server, table)
            else:
                check(server, table, [table.name], table.columns)

    monthly = [table for table in tables if table.source in extents]
    ends = {str(table): extents[table.source].newest for table in monthly if table.required}
    if CRSP_LINKS in tables:
        [(linked_until,)] = server.rows("links_end", relation=relation(CRSP_LINKS))
        if linked_until is None:
            raise UnavailableError(CRSP_LINKS, f"{CRSP_LINKS} has no links.")
        ends[str(CRSP_LINKS)] = linked_until
    oldest = month_of(extents[QUOTES.source].oldest) if QUOTES in tables else None
    scope = Scope(*_span(study, oldest, ends, notify), extents, skipped)

    for table in monthly:
        with skipping(table):
            check(server, table, sorted({table.name_in(month) for month in scope.months(table)}), table.columns)
    return scope


def _span(study: Study, oldest: str | None, ends: dict[str, date], notify: Callable[[str], None]) -> tuple[str, date]:
    """The first month and last day to pull, from the quotes' oldest month and each required table's last day."""
    first = max(filter(None, [study.start, oldest]), default=FIRST_MONTH)
    reached = min(ends.values(), default=date.today())
    until = min(reached, last_day(study.end)) if study.end else reached
    if first > month_of(until):
        raise OptretError(
            f"The server's data runs from {oldest or FIRST_MONTH} to {reached}, outside the study's start and end.",
            "Change or remove `start` and `end` under [study].",
        )
    hoped_for = last_day(study.end) if study.end else ends.get(str(QUOTES), until)
    if ends and until < NYSE.last_trading_day(hoped_for):
        short = " and ".join(name for name, end in ends.items() if end == until)
        notify(f"The pull stops at {until}, the last day of {short}.")
    return first, until
