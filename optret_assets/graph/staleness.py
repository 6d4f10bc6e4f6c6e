"""The check `up_to_date`, which every asset has. It lists what is stale and why."""

from collections.abc import Collection, Mapping
from typing import Any

import dagster as dg
import pandas as pd

from optret_assets.errors import name_some
from optret_assets.graph.failures import for_the_ui
from optret_assets.graph.metadata import shown
from optret_assets.graph.naming import Names
from optret_assets.lake.pipeline import Node, Pipeline

NAME = "up_to_date"
SUMMARY_ASSET = "report"  # its check is about the whole graph
MOST_LISTED = 200


def check_spec(names: Names, table: str) -> dg.AssetCheckSpec:
    """It has no partitions, so that a month which failed stays in view whatever ran later."""
    whose = "of every asset " if table == SUMMARY_ASSET else ""
    description = f"Every partition {whose}was built from the present sources, settings and code."
    return dg.AssetCheckSpec(NAME, asset=names.key(table), description=description)


def in_short(stale: Mapping[Node, str]) -> str:
    """The count, and the partitions whose own inputs changed."""
    if not stale:
        return "Everything is up to date."
    causes = [node for node, reason in stale.items() if not reason.startswith("waits for") and node.table != "scan"]
    return f"{len(stale):,} to build, because of {name_some([f'{node} ({stale[node]})' for node in causes or stale])}."


def listing(stale: Mapping[Node, str]) -> dict[str, Any]:
    """Metadata with the causes first, and then what waits for them."""
    rows = sorted(([*node, reason] for node, reason in stale.items()), key=lambda row: row[2].startswith("waits for"))
    table = pd.DataFrame(rows[:MOST_LISTED], columns=["asset", "partition", "reason"])
    return {"stale partitions": len(stale), **({"stale": shown(table, longest=400)} if stale else {})}


def evaluations(
    names: Names, steps: Pipeline, stale: Mapping[Node, str], failed: Collection[Node]
) -> list[dg.AssetCheckEvaluation]:
    """For each asset. It is an error if the last attempt at one of its stale partitions failed, and else a warning."""
    by_table: dict[str, dict[Node, str]] = {step.name: {} for step in steps}
    for node, reason in stale.items():
        by_table[node.table][node] = reason
    if SUMMARY_ASSET in by_table:
        by_table[SUMMARY_ASSET] = dict(stale)
    return [_evaluation(names, table, own, [node for node in own if node in failed]) for table, own in by_table.items()]


def _evaluation(names: Names, table: str, stale: Mapping[Node, str], failed: list[Node]) -> dg.AssetCheckEvaluation:
    words = in_short(stale) + (" `optret run` builds all that is stale." if stale else "")
    if failed:
        words = f"Failed: {name_some(list(map(str, failed)))}. The failed run has the cause. {words}"
    severity = dg.AssetCheckSeverity.ERROR if failed else dg.AssetCheckSeverity.WARN
    return dg.AssetCheckEvaluation(
        names.key(table), NAME, not stale, listing(stale), None, severity, for_the_ui(words, names)
    )


def unknown(names: Names, cause: str) -> dg.AssetCheckEvaluation:
    """The whole graph's check, when nothing can be said of the partitions."""
    severity, words = dg.AssetCheckSeverity.WARN, for_the_ui(cause, names)
    return dg.AssetCheckEvaluation(names.key(SUMMARY_ASSET), NAME, False, {}, None, severity, words)
