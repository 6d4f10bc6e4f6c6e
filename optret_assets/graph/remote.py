"""What a cluster's worker runs. It writes partitions to the shared folder, and knows nothing of Dagster."""

import socket
import threading
from collections.abc import Sequence

import pandas as pd

from optret_assets.lake.builder import Builder, Built
from optret_assets.lake.code import package_version
from optret_assets.lake.pipeline import Node
from optret_assets.lake.results import BuildResult, build_each
from optret_assets.lake.store import Record
from optret_assets.plan import Plan
from optret_assets.project import SETTINGS_FILE
from optret_assets.steps import everything

_builders: dict[str, Builder] = {}
_one_at_a_time = threading.Lock()  # a builder has one database, and takes its share of the cores by itself


def build_remotely(
    plan: Plan, token: str, version: str, tables: Sequence[str], partition: str, before: Sequence[Record | None]
) -> list[BuildResult]:
    """Build that partition of the tables, whose records were `before`. `token` names the plan."""
    stale = {Node(table, partition): record for table, record in zip(tables, before, strict=True)}
    first, host = next(iter(stale)), socket.gethostname()
    if not (plan.project.folder / SETTINGS_FILE).is_file():
        failure = f"The worker on {host} cannot see {plan.project.folder}. Mount it at that path on every machine."
        return [BuildResult(first, plan.project.lake, failure=failure)]
    if version != package_version():
        failure = f"The worker on {host} has another version of optret. Install this one there, and restart it."
        return [BuildResult(first, plan.project.lake, failure=failure)]
    with _one_at_a_time:
        if token not in _builders:
            _builders.clear()
            _builders[token] = Builder(plan, everything(plan.project))
        builder = _builders[token]
        # A worker that was killed in this task may have published some of it, which nobody has recorded.
        records = {node: builder.lake.record(*node) for node in stale}
        unrecorded = [
            BuildResult(node, builder.lake.path(*node), Built(record, [], {}, pd.DataFrame()))
            for node, record in records.items()
            if record and record != stale[node] and builder.is_fresh(node)
        ]
        return [*unrecorded, *build_each(builder, stale, rebuilds_fresh=False)]
