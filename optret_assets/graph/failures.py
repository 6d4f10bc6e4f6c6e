"""How an error of optret's appears in Dagster."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from optret_assets.errors import OptretError
from optret_assets.graph.naming import Names

JOB_OF_COMMAND = {"run": "repair", "status": "find_stale", "pull": "update"}
COMMAND = re.compile(r"(?P<opens>^|(?<=[.!?] ))?`optret (?P<name>run|status|pull|study)(?: (?P<rest>[^`]*))?`")


def for_the_ui(message: str, names: Names) -> str:
    """The message, with each command that it recommends replaced by what does the same in the UI."""

    def equivalent(command: re.Match[str]) -> str:
        name, rest = command["name"], command["rest"] or ""
        if rest.startswith("--select "):
            words = f"materializing `{names.key(rest.split()[1]).to_user_string()}`"
        elif name == "study":
            words = f"the job `{names.name('study_' + rest.replace('-', '_'))}`"
        elif name == "pull" and rest:  # no job takes its options
            return command[0]
        else:
            words = f"the job `{names.name(JOB_OF_COMMAND[name])}`"
        return words if command["opens"] is None else words[0].upper() + words[1:]

    return COMMAND.sub(equivalent, message)


@contextmanager
def errors_as_failures(names: Names) -> Iterator[None]:
    """Fail the step with the cause and the remedy. It is not retried, since the same input fails again."""
    try:
        yield
    except OptretError as error:
        raise dg.Failure(for_the_ui(str(error).strip(), names), allow_retries=False) from None
