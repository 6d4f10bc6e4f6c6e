"""What a cluster's worker runs. It writes partitions to the shared folder, and knows nothing of Dagster."""

import socket
import threading
from dataclasses import dataclass

from optret_assets.lake.builder import Builder, Built
from optret_assets.lake.code import package_version
from optret_assets.lake.pipeline import Node
from optret_assets.lake.scheduling import BuildResult, try_to_build
from optret_assets.lake.store import Record
from optret_assets.plan import Plan
from optret_assets.project import SETTINGS_FILE
from optret_assets.steps import everything

_builders: dict[str, Builder] = {}
_one_at_a_time = threading.Lock()  # a builder has one database, and takes its share of the cores by itself


@dataclass(frozen=True)
class Request:
    """The partitions of a range, each with the record that it had `before`. `token` names the plan."""

    token: str
    version: str
    before: dict[Node, Record | None]
    even_if_fresh: set[Node]


def build_remotely(request: Request, plan: Plan) -> list[BuildResult]:
    """Build those partitions."""
    nodes, host = list(request.before), socket.gethostname()
    if not (plan.project.folder / SETTINGS_FILE).is_file():
        failure = f"The worker on {host} cannot see {plan.project.folder}. Mount it at that path on every machine."
        return [BuildResult(node, failure=failure) for node in nodes]
    if request.version != package_version():
        failure = f"The worker on {host} has another version of optret. Install this one there, and restart it."
        return [BuildResult(node, failure=failure) for node in nodes]
    with _one_at_a_time:
        if request.token not in _builders:
            _builders.clear()
            _builders[request.token] = Builder(plan, everything(plan.project))
        results = try_to_build(_builders[request.token], nodes, request.even_if_fresh)
        return [_recovered(result, plan.lake.record(*result.node), request.before[result.node]) for result in results]


def _recovered(result: BuildResult, record: Record | None, before: Record | None) -> BuildResult:
    """A worker that was killed in this task may have published the partition, which nobody has recorded."""
    if record and record != before and not (result.built or result.failure):
        return BuildResult(result.node, Built(record))
    return result
