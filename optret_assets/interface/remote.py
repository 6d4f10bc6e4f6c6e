"""What a cluster's worker runs. It writes partitions to the shared folder, and knows nothing of Dagster."""

import socket
import threading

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


def build_remotely(
    plan: Plan, token: str, version: str, table: str, partition: str, even_if_fresh: bool, before: Record | None
) -> BuildResult:
    """Build that partition, whose record was `before`. `token` names the plan."""
    node, host = Node(table, partition), socket.gethostname()
    if not (plan.project.folder / SETTINGS_FILE).is_file():
        failure = f"The worker on {host} cannot see {plan.project.folder}. Mount it at that path on every machine."
        return BuildResult(node, failure=failure)
    if version != package_version():
        failure = f"The worker on {host} has another version of optret. Install this one there, and restart it."
        return BuildResult(node, failure=failure)
    with _one_at_a_time:
        if token not in _builders:
            _builders.clear()
            _builders[token] = Builder(plan, everything(plan.project))
        result, record = try_to_build(_builders[token], node, even_if_fresh), plan.lake.record(*node)
    # A worker that was killed in this task may have published it, which nobody has recorded.
    if record and record != before and not (result.built or result.failure):
        return BuildResult(node, Built(record))
    return result
