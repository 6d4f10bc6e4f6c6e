"""Requests to ThetaData's terminal: one at a time, at the plan's rate, and again after a passing fault."""

import math
from collections.abc import Mapping
from time import monotonic, sleep

import requests

from optret_assets.errors import OptretError
from optret_assets.settings.feeds import ThetaData
from optret_assets.sources.downloading import Notify
from optret_assets.sources.downloading.retrying import RESUME, retrying

CONNECT_SECONDS, SILENT_SECONDS = 10, 600
LONGEST_QUOTED = 300  # characters of a reply, in a message
# The codes above 460 and 560 are ThetaData's own. Version 3 also answers 400 and 403 in place of 473 and 471.
OK, NO_DATA = 200, 472
NOT_IN_PLAN = {403, 471}
INVALID_OR_TOO_LARGE = {400, 473, 570}
PASSING = {429, 470, 474, 500, 502, 503, 504, 571}
LOST = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


class NotInPlanError(Exception):
    """The plan lacks the endpoint, or some of the days."""


class RefusedError(Exception):
    """The request is invalid, or asks for too much."""


class _BusyError(Exception):
    """The terminal is throttling, restarting, or cut off from ThetaData."""


class Terminal:
    """Use it as a context manager, which closes its connection."""

    def __init__(self, settings: ThetaData, notify: Notify) -> None:
        self._notify = notify
        self._address = f"{settings.host}:{settings.port}"
        self._interval = 60 / settings.requests_per_minute
        self._last_request = -math.inf
        self._has_answered = False
        self._session = requests.Session()
        self._session.trust_env = False  # a proxy cannot reach this machine's loopback, and must not see the requests

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, path: str, parameters: Mapping[str, str]) -> bytes:
        """The reply as CSV. It is empty if there is no data."""
        return retrying(lambda: self._get_once(path, parameters), _passing_fault, self._address, self._notify)

    def _get_once(self, path: str, parameters: Mapping[str, str]) -> bytes:
        sleep(max(0, self._last_request + self._interval - monotonic()))
        self._last_request = monotonic()
        try:
            reply = self._session.get(
                f"http://{self._address}/v3/{path}",
                params={**parameters, "format": "csv"},
                timeout=(CONNECT_SECONDS, SILENT_SECONDS),
                allow_redirects=False,
            )
        except requests.RequestException as error:
            if isinstance(error, LOST) and (self._has_answered or not isinstance(error, requests.ConnectionError)):
                raise
            raise OptretError(
                f"ThetaData's terminal does not answer at {self._address}.",
                "Start the terminal, version 3, or correct `host` and `port` under [thetadata].",
            ) from None
        self._has_answered = True
        return self._content(path, reply)

    def _content(self, path: str, reply: requests.Response) -> bytes:
        status = reply.status_code
        if status in (OK, NO_DATA):
            return reply.content if status == OK else b""
        words = f"{status} {quoted(reply.content)}".rstrip(" .")
        if status in NOT_IN_PLAN:
            raise NotInPlanError(words)
        if status in INVALID_OR_TOO_LARGE:
            raise RefusedError(words)
        if status in PASSING:
            raise _BusyError(words)
        raise OptretError(
            f"{self._address} answered /v3/{path} with {words}.",
            f"Check that ThetaData's terminal, version 3, is what listens there, and restart it. {RESUME}",
        )


def quoted(content: bytes) -> str:
    """The start of a reply, as one line that is safe to print."""
    text = content[:LONGEST_QUOTED].decode(errors="replace")
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def _passing_fault(error: BaseException) -> str | None:
    if isinstance(error, _BusyError):
        return str(error)
    return "the terminal stopped answering" if isinstance(error, LOST) else None
