"""Dagster's SQLite event log, with connections that stay open."""

import os
import sqlite3
from contextlib import AbstractContextManager
from functools import cached_property

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

BUSY_SECONDS = 30


class EventLog(ConsolidatedSqliteEventLogStorage):
    """The same file as Dagster's own class keeps. That opens it, and compiles its SQL, several times for each event."""

    @property
    def _file(self) -> str:
        return str(self.get_db_path())  # type: ignore[no-untyped-call]

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        return sqlalchemy.create_engine(
            "sqlite://", creator=self._open, poolclass=sqlalchemy.QueuePool, max_overflow=-1
        )

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file, timeout=BUSY_SECONDS, check_same_thread=False)
        # A power cut may then lose the last events, which the next run records again from the lake.
        connection.execute("pragma synchronous = normal")
        return connection

    def run_connection(self, run_id: str | None) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._engine.begin()

    def index_connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._engine.begin()

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, and the event has gone to the write-ahead log beside it.
        os.utime(self._file)

    def dispose(self) -> None:
        super().dispose()  # type: ignore[no-untyped-call]
        self._engine.dispose()
