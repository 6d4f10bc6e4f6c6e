"""The command that downloads: pull."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from optret_assets.cli.console import progress, say, warn
from optret_assets.errors import OptretError
from optret_assets.months import months_between
from optret_assets.project import ProjectFolder
from optret_assets.settings.section import Month
from optret_assets.sources import pulling


def pull(folder: Path, again: str | None) -> None:
    """Bring the feed's files up to date, and say what changed."""
    months = [] if again is None else _months(again)
    project = ProjectFolder.open(folder)
    with progress() as report:
        summary = pulling.pull(project, months, warn, report)
    for source, outcomes in summary.fetched.items():
        changed = list(outcomes.values()).count("changed")
        say(f"{source}: {len(outcomes)} fetched, {changed} changed" if outcomes else f"{source}: up to date")
    say(f"The pull covers {summary.span}. Build on it with `optret run`.")


def _months(span: str) -> list[str]:
    try:
        ends = TypeAdapter(list[Month]).validate_python(span.split(":", maxsplit=1))
    except ValidationError:
        ends = []
    if not ends or ends[0] > ends[-1]:
        raise OptretError(f"--again {span} is not a span of months.", "Write it like 2020-03 or 2020-01:2020-06.")
    return months_between(ends[0], ends[-1])
