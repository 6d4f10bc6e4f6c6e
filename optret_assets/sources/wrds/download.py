"""The pull: bring the project's `wrds` folder up to date with the server."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from duckdb import DuckDBPyConnection
from psycopg import sql

from optret_assets.errors import OptretError
from optret_assets.lake.database import connect
from optret_assets.months import first_day, last_day
from optret_assets.project import ProjectFolder
from optret_assets.sources.downloading import Notify, Outcome, Progress, Summary
from optret_assets.sources.downloading.locking import exclusive_folder
from optret_assets.sources.wrds.parts import WHOLE, Parts, Securities
from optret_assets.sources.wrds.scope import Scope, find_scope
from optret_assets.sources.wrds.server import Server
from optret_assets.sources.wrds.survey import relation
from optret_assets.sources.wrds.tables import CRSP, CRSP_LINKS, SP500, TABLES
from optret_assets.sources.wrds.universe import Universe


def pull(project: ProjectFolder, again: Collection[str], notify: Notify, on_progress: Progress) -> Summary:
    """Fetch what is missing or unfinished, and the months `again`."""
    settings = project.settings
    assert settings.wrds
    tables = [table for table in TABLES if table.source in settings.pulled_sources]
    with exclusive_folder(project, "wrds", notify) as folder, Server(settings.wrds, notify) as server:
        scope = find_scope(server, tables, settings.study, notify)
        if again and not any(month in again for table in tables for month in scope.months(table)):
            raise OptretError(
                f"No month to fetch again is part of the pull, which covers {scope.first} to {scope.last}.",
                "Name other months, or change `start` and `end` under [study].",
            )
        has_universe = CRSP in tables and CRSP_LINKS in tables
        if scope.extents and not has_universe:
            notify("CRSP or its link is not pulled, so the server knows no universe and every security is pulled.")
        sources = [Parts(folder / table.source, table) for table in tables]
        for parts in sources:
            if cause := scope.skipped.get(parts.table.source):
                kept = " Its earlier files stay." if parts.has_downloads else ""
                notify(f"Skipped {parts.table.source}. {cause}{kept}")
        universe = None
        if has_universe:
            on_progress("finding the universe", 0, 1)
            universe = Universe.find(server, scope.first_of(CRSP), scope.last)
            on_progress("finding the universe", 1, 1)

        for parts in sources:
            # All at once, so that a plain pull finishes the job if this one is interrupted.
            for month in set(again).intersection(scope.months(parts.table)):
                parts.remove_receipt(month)
        fetched = {}
        with connect(settings.compute.machine.alone(), folder) as db:
            fetcher = _Fetcher(server, db, scope, universe, notify, on_progress)
            for parts in sources:
                if parts.table.source not in scope.skipped:
                    fetched[parts.table.source] = fetcher.update(parts)
                parts.tidy()
    return Summary(f"{scope.first} to {scope.last}, with its look-back", fetched)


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
                is_changed = parts.publish(self.db, part, parts.schema, chain([head], fetched, kept))
                return "changed" if is_changed else "unchanged"

        return self.server.retrying(attempt)
