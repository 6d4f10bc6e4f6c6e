"""The error that a user can act on, and the phrases that its messages share."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

MOST_NAMED = 3


class OptretError(Exception):
    """A problem with the input, shown as its cause and its remedy and never as a traceback."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class TimeLimitError(OptretError):
    """A user's query was stopped. It would most likely run as long in every other partition."""


def name_some(names: list[str]) -> str:
    """The first few names, and a count of the rest."""
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A question about the closest known name, with a space after it; empty if none is close."""
    return "".join(f"Did you mean {close}? " for close in get_close_matches(name, list(known), n=1))


@contextmanager
def blamed_on(path: Path, remedy: str) -> Iterator[None]:
    """Report a failure by the line of the user's file that led to it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f" at line {lines[-1]}" if lines else ""
        raise OptretError(f"{path} failed{place}: {type(error).__name__}: {error}.", remedy) from error
