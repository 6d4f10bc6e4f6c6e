"""One read-only connection to WRDS, opened again when it drops.

libpq itself takes the password from the password file or the environment, so this package never holds it.
"""

import os
from collections.abc import Callable, Generator
from string import Template
from typing import Any, TypeVar

import psycopg
from psycopg import sql

from optret_assets.errors import OptretError
from optret_assets.lake.code import read_sql
from optret_assets.settings.feeds import Wrds
from optret_assets.sources.downloading import Notify
from optret_assets.sources.downloading.retrying import RESUME, retrying

T = TypeVar("T")

LOGIN_SECONDS = 120  # leaves time to approve a two-factor request
CHUNK_BYTES = 2**25
# A long query sends nothing, so firewalls drop it. Probes prevent that, and notice a dead line within three minutes.
KEEPALIVES: dict[str, Any] = {"keepalives_idle": 60, "keepalives_interval": 20, "keepalives_count": 6}
SESSION = "set default_transaction_read_only = on; set datestyle = 'ISO'; set extra_float_digits = 3"
PASSWORD_HELP = (
    "Put the line HOST:PORT:DATABASE:USER:PASSWORD in ~/.pgpass and run `chmod 600 ~/.pgpass`, or set PGPASSWORD; "
    "docs/wrds.md has the details."
)


class Server:
    """Runs the queries of `sql/wrds`. Use it as a context manager, which logs in and explains failures."""

    def __init__(self, settings: Wrds, notify: Notify) -> None:
        self._settings = settings
        self._notify = notify
        self._user = settings.user or os.environ.get("PGUSER")
        self._address = f"{settings.host}:{settings.port}"
        if not self._user:
            # libpq would try the name of the local account, and failed logins can lock a WRDS account.
            raise OptretError("No WRDS user name is given.", 'Add user = "your name" under [wrds], or set PGUSER.')

    def __enter__(self) -> "Server":
        try:
            self._connection = self._log_in()
        except psycopg.Error as error:
            raise OptretError(
                f"Could not connect to {self._address}: {_reason(error)}.",
                "Check the network and the settings under [wrds], and approve the two-factor request if one comes.",
            ) from None
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._connection.close()
        if isinstance(error, psycopg.Error):
            raise OptretError(f"{self._address} failed a query: {_reason(error)}.", RESUME) from None

    def rows(self, query: str, **values: object) -> list[tuple[Any, ...]]:
        """The whole result of a small query."""
        return self.retrying(lambda: self._connection.execute(self._text(query, values)).fetchall())

    def csv_chunks(self, query: str, **values: object) -> Generator[bytearray]:
        """Stream a result as CSV, cut between rows. Consume it within `retrying`.

        CSV is smaller on the wire than PostgreSQL's binary format, and keeps every digit.
        """
        chunk = bytearray()
        with self._connection.cursor().copy(b"copy (%b) to stdout (format csv)" % self._text(query, values)) as copy:
            for row in copy:
                chunk += row
                if len(chunk) >= CHUNK_BYTES:
                    yield chunk
                    chunk = bytearray()
        if chunk:
            yield chunk

    def retrying(self, work: Callable[[], T]) -> T:
        """Do `work`, from its start again whenever the connection is lost."""

        def attempt() -> T:
            if self._connection.closed:
                self._connection = self._log_in()
            return work()

        return retrying(attempt, self._passing_fault, self._address, self._notify)

    def _log_in(self) -> psycopg.Connection[tuple[Any, ...]]:
        try:
            connection = psycopg.connect(
                host=self._settings.host,
                port=self._settings.port,
                dbname=self._settings.database,
                sslmode=self._settings.sslmode,
                user=self._user,
                connect_timeout=LOGIN_SECONDS,
                application_name="optret",
                client_encoding="utf8",
                autocommit=True,
                **KEEPALIVES,
            )
        except psycopg.OperationalError as error:
            if error.pgconn and error.pgconn.needs_password:
                raise OptretError(
                    f"No password was found for {self._user} at {self._address}.", PASSWORD_HELP
                ) from None
            if _is_refusal(error):
                raise OptretError(
                    f"{self._address} refused the login of {self._user}: {_reason(error)}.",
                    f"Check the settings under [wrds], the two-factor approval and the password. {PASSWORD_HELP}",
                ) from None
            raise
        connection.execute(SESSION)
        return connection

    def _text(self, query: str, values: dict[str, object]) -> bytes:
        """The query with its values quoted in place, since `copy` takes no parameters."""
        quoted = {
            name: (value if isinstance(value, sql.Composable) else sql.Literal(value)).as_string(self._connection)
            for name, value in values.items()
        }
        return Template(read_sql(f"wrds/{query}")).substitute(quoted).encode()

    def _passing_fault(self, error: BaseException) -> str | None:
        # A replica cancels, as a serialization failure, a query that holds up its updates.
        is_cancelled = isinstance(error, psycopg.errors.SerializationFailure)
        is_lost = isinstance(error, psycopg.Error) and self._connection.closed
        return _reason(error) if is_cancelled or is_lost else None


def _is_refusal(error: psycopg.OperationalError) -> bool:
    """Whether a login was turned down, rather than cut off or put off. libpq gives no error code for a login."""
    message = str(error)
    if "too many" in message or "connection slots" in message:
        return False
    was_judged = bool(error.pgconn and error.pgconn.used_password) and "closed the connection" not in message
    return was_judged or "authentication failed" in message or "pg_hba.conf" in message


def _reason(error: BaseException) -> str:
    """The error's first line, without the address that libpq puts before it."""
    return str(error).partition("\n")[0].rpartition(" failed: ")[2].removeprefix("FATAL:").strip().rstrip(".")
