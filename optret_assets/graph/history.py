"""Where Dagster keeps a project's events."""

import os
from contextlib import AbstractContextManager
from functools import cache

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

BUSY_SECONDS = 60


class EventLog(ConsolidatedSqliteEventLogStorage):
    """Dagster's single-file event log, in its own format, over connections that stay open.

    Dagster's class makes a new engine for every statement, and so compiles the statement and opens the file
    again. With over a hundred events in a month's runs, that took longer than the month's work on small data.
    """

    def _connect(self) -> AbstractContextManager[sqlalchemy.Connection]:  # type: ignore[override]
        return _engine(self.get_db_path(), os.getpid()).begin()  # type: ignore[no-untyped-call]


@cache
def _engine(path: str, process: int) -> sqlalchemy.Engine:
    """One engine per file and process: a forked child must not share its parent's connections."""
    url = sqlalchemy.URL.create("sqlite", database=path)
    engine = sqlalchemy.create_engine(url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1)
    # With a write-ahead log this cannot corrupt the file. A power cut may lose the last events, never lake rows.
    sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
    return engine
