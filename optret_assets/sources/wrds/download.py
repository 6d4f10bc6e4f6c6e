"""The pull: bring the project's `wrds` folder up to date with the server."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout
from psycopg import sql

from optret_assets.errors import OptretError
from optret_assets.lake.database import connect
from optret_assets.lake.store import Lake
from optret_assets.months import first_day, last_day
from optret_assets.project import SETTINGS_FILE, ProjectFolder
from optret_assets.sources.wrds.parts import WHOLE, Parts, Securities
from optret_assets.sources.wrds.scope import Scope, find_scope, wanted_tables
from optret_assets.sources.wrds.server import Server
from optret_assets.sources.wrds.survey import relation
from optret_assets.sources.wrds.tables import CRSP, CRSP_LINKS, SP500
from optret_assets.sources.wrds.universe import Universe

FOLDER = "wrds"

Notify = Callable[[str], None]
Progress = Callable[[str, int, int], None]
Outcome = Literal["changed", "unchanged", "empty"]


@dataclass(frozen=True)
class Summary:
    """The study's months that are now here, and the parts that were fetched of each source that is not skipped."""

    first: str
    last: str
    fetched: dict[str, dict[str, Outcome]]


def pull(project: ProjectFolder, again: Collection[str], notify: Notify, on_progress: Progress) -> Summary:
    """Fetch what is missing or unfinished, and the months `again`."""
    settings = project.settings
    if settings.wrds is None:
        raise OptretError(f"{SETTINGS_FILE} has no [wrds] table.", 'Add [wrds] and, under it, user = "your name".')
    tables = wanted_tables(settings)
    if not tables:
        raise OptretError("Every source has files of its own.", "Remove from [sources] the ones to pull.")
    folder = project.folder / FOLDER
    # No run may build, and so issue forecasts, from half of a month's sources.
    no_run = Lake(project.lake).updating(on_wait=lambda: notify("A run is building this project. Waiting for it."))
    with _alone(folder), no_run, Server(settings.wrds, notify) as server:
        scope = find_scope(server, tables, settings.study, notify)
        if again and not any(month in again for table in tables for month in scope.months(table)):
            raise OptretError(
                f"No month to fetch again is part of the pull, which covers {scope.first} to {scope.last}.",
                "Name other months, or change `start` and `end` under [study].",
            )
        universe = None
        if CRSP in tables and CRSP_LINKS in tables:
            on_progress("finding the universe", 0, 1)
            universe = Universe.find(server, scope.first_of(CRSP), scope.last)
            on_progress("finding the universe", 1, 1)
        elif scope.extents:
            notify("CRSP or its link comes from your own files, so every security is pulled and screened here.")

        sources = [Parts(table, folder / table.source) for table in tables]
        for parts in sources:
            if cause := scope.skipped.get(parts.table.source):
                kept = " Its earlier files stay." if parts.has_downloads else ""
                notify(f"Skipped {parts.table.source}. {cause}{kept}")
            # All at once, so that a plain pull finishes the job if this one is interrupted.
            for month in set(again).intersection(scope.months(parts.table)):
                parts.reopen(month)
        fetched = {}
        with connect(settings.compute.machine.alone(), folder) as db:
            fetcher = _Fetcher(server, db, scope, universe, notify, on_progress)
            for parts in sources:
                if parts.table.source not in scope.skipped:
                    fetched[parts.table.source] = fetcher.update(parts)
                parts.tidy()
    return Summary(scope.first, scope.last, fetched)


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise OptretError(f"Another pull is writing to {folder}.", "Wait for it to end.") from None
    with lock:
        yield


@dataclass(frozen=True)
class _Fetcher:
    server: Server
    db: DuckDBPyConnection
    scope: Scope
    universe: Universe | None
    notify: Notify
    on_progress: Progress

    def update(self, parts: Parts) -> dict[str, Outcome]:
        """Fetch the source's parts that are due."""
        table = parts.table
        due = [month for month in self.scope.months(table) if self._is_due(parts, month)] if table.dated_by else [WHOLE]
        outcomes: dict[str, Outcome] = {}
        for part in due:
            self.on_progress(table.source, len(outcomes), len(due))
            outcomes[part] = self._fetch(parts, part) if part == WHOLE else self._fetch_month(parts, part)
            self.on_progress(table.source, len(outcomes), len(due))
        if empty := [part for part, outcome in outcomes.items() if outcome == "empty"]:
            months = f" for {', '.join(empty)}" if table.dated_by else ""
            kept = " The earlier download stays." if any(parts.path(part).exists() for part in empty) else ""
            self.notify(f"{table} gave no rows{months}.{kept}")
        return outcomes

    def _needed(self, parts: Parts, month: str) -> Securities:
        return self.universe.needed(parts.table, month) if self.universe else None

    def _is_due(self, parts: Parts, month: str) -> bool:
        covered, needed = parts.covered(month), self._needed(parts, month)
        return covered is not None and (needed is None or not needed <= covered)

    def _fetch_month(self, parts: Parts, month: str) -> Outcome:
        """A finished month gains only the securities that have entered the universe since, for their look-back."""
        covered, needed = parts.covered(month), self._needed(parts, month)
        if covered and needed:
            outcome = self._fetch(parts, month, needed - covered, keeping=covered)
            needed |= covered
        else:
            outcome = self._fetch(parts, month, needed)
        if outcome != "empty" and self.scope.completes(parts.table, month):
            parts.finish(month, needed)
        return outcome

    def _fetch(self, parts: Parts, part: str, securities: Securities = None, keeping: Collection[int] = ()) -> Outcome:
        """Download the part's rows of `securities`, and publish them with its file's rows of `keeping`."""
        table = parts.table
        if part == WHOLE:
            first, last = first_day(self.scope.first_of(table)), last_day(self.scope.last)
        else:
            first, last = self.scope.days(table, part)
        values = {
            "relation": relation(table, table.name_in(part)),
            "columns": sql.SQL(", ").join(map(sql.Identifier, table.columns)),
            "dated_by": sql.Identifier(table.dated_by),
            "identifier": sql.Identifier(table.identifier),
            "first_day": first,
            "last_day": last,
            # An array in text takes the column's own type, which lets the server use its index or a hash.
            "securities": None if securities is None else "{" + ",".join(map(str, sorted(securities))) + "}",
            "sp500": SP500,
        }

        def attempt() -> Outcome:
            with closing(self.server.csv_chunks(table.query, **values)) as chunks:
                fetched = map(parts.parse, chunks)
                if (head := next(fetched, None)) is None:
                    return "unchanged" if keeping else "empty"
                kept = parts.rows_of(part, keeping) if keeping else ()
                return "changed" if parts.publish(self.db, part, chain([head], fetched, kept)) else "unchanged"

        return self.server.retrying(attempt)
