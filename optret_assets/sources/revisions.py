"""Which source files changed in which months."""

import pandas as pd

from optret_assets.lake.freshness import Freshness, name_some
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.store import Lake
from optret_assets.plan import WHOLE, Plan
from optret_assets.sources.staging import manifest_rows

KEY = ["source", "file", "month"]


def revisions(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """Between two versions of the table `scan`: the months of each file that were added, removed or changed."""
    both = before[[*KEY, "row_hash"]].merge(after[[*KEY, "row_hash"]], "outer", KEY, indicator="change")
    both = both[both["row_hash_x"] != both["row_hash_y"]]
    changes = both["change"].astype(str).map({"left_only": "removed", "right_only": "added", "both": "changed"})
    return both[KEY].assign(change=changes)


def stale_and_why(plan: Plan, pipeline: Pipeline) -> dict[Node, str]:
    """Every partition that is not fresh, with the reason. Where source rows changed, it names their files."""
    stale, lake = Freshness(plan, pipeline).stale(), Lake(plan.project.lake)
    if Node("scan", WHOLE) not in stale or not lake.record("scan", WHOLE):
        return stale
    revised = revisions(pd.read_parquet(lake.path("scan", WHOLE)), manifest_rows(plan.manifest))
    for node, reason in stale.items():
        sources = [name for name in set(revised["source"]) if node.table == "scan" or f"[sources.{name}]" in reason]
        if sources:
            own = revised[revised["source"].isin(sources)]
            own = own[own["month"] == node.partition] if (own["month"] == node.partition).any() else own
            stale[node] += f" ({name_some(list(dict.fromkeys(own['file'] + ' ' + own['change'])))})"
    return stale
