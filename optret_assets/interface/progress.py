"""How far a build is, in words."""

from collections.abc import Callable
from time import monotonic

from optret_assets.interface import Progress

SECONDS_TO_TELL = 5  # before that, the pace is mostly that of starting up


def logged(log: Callable[[str], object], every_seconds: float) -> Progress:
    """Gives `log` a line that often, and one when a count is complete."""
    started: dict[str, float] = {}
    last = monotonic()

    def report(name: str, done: int, total: int) -> None:
        nonlocal last
        seconds = monotonic() - started.setdefault(name, monotonic())
        if done == total or monotonic() - last > every_seconds:
            last = monotonic()
            log(in_words(name, done, total, seconds))

    return report


def in_words(name: str, done: int, total: int, seconds: float) -> str:
    """The count, and the time left if the rest goes at the pace of the `seconds` so far."""
    count = f"{done}/{total} {name}"
    if not 0 < done < total or seconds < SECONDS_TO_TELL:
        return count
    left = seconds * (total - done) / done
    if left < 90:
        return f"{count}, about {left:.0f} s left"
    return f"{count}, about {left / 60:.0f} min left" if left < 5400 else f"{count}, about {left / 3600:.1f} hours left"
