"""The asset check that lists what is stale. Dagster's own labels do not follow long look-backs."""

from collections.abc import Mapping
from typing import Any

import dagster as dg
import pandas as pd

from optret_assets.errors import name_some
from optret_assets.graph.executors import Executor
from optret_assets.graph.failures import errors_as_failures
from optret_assets.graph.metadata import shown
from optret_assets.graph.naming import Names
from optret_assets.graph.orphans import claim
from optret_assets.lake.pipeline import Node

ASSET, NAME = "report", "up_to_date"
MOST_LISTED = 200


def in_short(stale: Mapping[Node, str]) -> str:
    """The count, and the partitions whose own inputs changed."""
    causes = [f"{node} ({reason})" for node, reason in stale.items() if not reason.startswith("waits for")]
    causes = [cause for cause in causes if not cause.startswith("scan ")] or causes
    return f"{len(stale):,} to build, because of {name_some(causes)}." if stale else "Everything is up to date."


def listing(stale: Mapping[Node, str]) -> dict[str, Any]:
    """Metadata with the causes first, and then what waits for them."""
    rows = sorted(([*node, reason] for node, reason in stale.items()), key=lambda row: row[2].startswith("waits for"))
    table = pd.DataFrame(rows[:MOST_LISTED], columns=["asset", "partition", "reason"])
    return {"stale partitions": len(stale), **({"stale": shown(table, longest=400)} if stale else {})}


def evaluation(names: Names, description: str, metadata: Mapping[str, Any], *, passed: bool) -> dg.AssetCheckEvaluation:
    """The check's result, to report from outside a run."""
    severity = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckEvaluation(names.key(ASSET), NAME, passed, metadata, None, severity, description)


def up_to_date_check(executor: Executor, names: Names) -> dg.AssetChecksDefinition:
    """The check, on the report."""

    @dg.asset_check(asset=names.key(ASSET), name=NAME)
    def up_to_date(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        """Every partition of every asset was built from the present sources, settings and code."""
        claim(context)
        with errors_as_failures():
            stale = executor.stale()
        return dg.AssetCheckResult(
            passed=not stale, severity=dg.AssetCheckSeverity.WARN, description=in_short(stale), metadata=listing(stale)
        )

    return up_to_date
