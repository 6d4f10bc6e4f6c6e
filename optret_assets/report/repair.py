"""What the latest repair changed, from the source files to the headline."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.catalog import Catalog
from optret_assets.errors import name_some
from optret_assets.lake.code import read_sql
from optret_assets.lake.database import blank_slate, read_parquet
from optret_assets.lake.differences import changed_cells, changed_rows
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.pipeline import Node
from optret_assets.lake.repairs import Repair
from optret_assets.lake.step import Step
from optret_assets.lake.store import Lake
from optret_assets.report.evidence import prominent_first
from optret_assets.report.exhibits import Sheet
from optret_assets.report.formats import fine_percent
from optret_assets.sources.revisions import revisions
from optret_assets.sources.staging import manifest_rows

CHAIN = ("positions", "option_returns", "forecasts")  # shown row by row, like the sources
SCAN = Node("scan", WHOLE)
EXAMPLES, MOST_FILES = 5, 40
HEADLINE = {"r2_os": "R²", "high_low": "H-L", "late": "Late", "net": "Net"}
HEADLINE_TABLES = ("forecast_scores", "portfolio_scores", "audit_scores")


class Changes:
    """The lake against its partitions of before the repair."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._lake = catalog, Lake(catalog.plan.project.lake)
        self.is_finished = Repair(self._lake).is_finished
        self.before: dict[str, dict[str, Path | None]] = {}
        kept, self._current = Repair(self._lake).before(), set(catalog.pipeline.nodes(catalog.plan))
        scanned = kept.get(SCAN) or self._lake.path(*SCAN)
        now = manifest_rows(catalog.plan.manifest, catalog.plan.calendar)
        self._revised = revisions(pd.read_parquet(scanned), now) if scanned.is_file() and len(now) else pd.DataFrame()
        # The partitions of a month whose files were removed stay on disk, but have left the tables.
        months = set(self._revised.get("month", ()))
        left = {Node(step.name, month) for step in catalog.pipeline for month in months if step.axis.is_monthly}
        kept = {node: self._lake.path(*node) for node in left - self._current} | kept
        for node, path in sorted(kept.items()):
            if self._lake.record(*node):  # a kill may have come before the new one was published
                self.before.setdefault(node.table, {})[node.partition] = path

    @property
    def is_first_build(self) -> bool:
        return not any(path for kept in self.before.values() for path in kept.values())

    def rows(self, step: Step) -> DuckDBPyRelation:
        """See `changed_rows`."""
        kept = self.before.get(step.name, {})
        after = [self._lake.path(step.name, key) for key in kept if Node(step.name, key) in self._current]
        return changed_rows(self._catalog.db, step.table, [path for path in kept.values() if path], after)

    def sheets(self, is_stale: bool) -> Iterator[Sheet | str]:
        """In the order in which one change leads to the next."""
        steps = [step for step in self._catalog.pipeline if step.name in self.before and step.name != "scan"]
        detailed = [step for step in steps if step.group == "sources" or step.name in CHAIN]
        yield self._files()
        for step in detailed:
            yield from self._table(step)
        if refitted := [f"{s.name} {key}" for s in steps if s.name.startswith("model_") for key in self.before[s.name]]:
            yield f"\nFitted anew: {name_some(refitted)}."
        if others := [step.name for step in steps if step not in detailed and not step.name.startswith("model_")]:
            yield f"\nAlso changed: {name_some(others)}. `optret diff --table NAME` lists every value."
        yield "\nThe headline figures are not up to date." if is_stale else self._headline()

    def _files(self) -> Sheet | str:
        if self._revised.empty:
            return "No source file changed."
        months = self._revised.groupby(["source", "file", "change"])["month"].agg(lambda some: name_some(sorted(some)))
        title = "Source files" + (f": {MOST_FILES} of {len(months):,}" if len(months) > MOST_FILES else "")
        return Sheet(title, months.reset_index(name="months").head(MOST_FILES))

    def _table(self, step: Step) -> Iterator[Sheet | str]:
        rows = self.rows(step)
        counts = dict(rows.aggregate('"#change", count(*)', '"#change"').fetchall())
        if not counts:
            return
        told = ", ".join(
            f"{counts[change]:,} {change}" for change in ("changed", "added", "removed") if change in counts
        )
        title = f"{step.name}: {told}, in {name_some(list(self.before[step.name]))}"
        # Of a changed row, the values; of the others, only that they came or went.
        examples = rows.order(f""""#change" != 'changed', {", ".join(step.table.key)}""").limit(EXAMPLES)
        cells = changed_cells(step.table, examples).select("columns(*)::varchar").limit(2 * EXAMPLES)
        yield Sheet(title, cells.df(), every=str)

    def _headline(self) -> Sheet | str:
        if not set(HEADLINE_TABLES) <= set(self._catalog.built):
            return "\nThe headline figures have not been built."
        if not self.before.keys() & set(HEADLINE_TABLES):
            return "\nThe headline figures have not changed."
        after = self._catalog.db.sql(read_sql("report/headline")).df()
        with blank_slate(self._catalog.db) as db:
            for step in (self._catalog.pipeline[name] for name in HEADLINE_TABLES if name in self.before):
                # By name, since an earlier release had fewer columns.
                earlier, rows = self.before[step.name][WHOLE], f"({step.table.empty})"
                if earlier:
                    read_parquet(db, [earlier]).create_view(f"earlier_{step.name}")
                    rows += f" union all by name from earlier_{step.name}"
                db.sql(rows).create_view(step.name)
            before = db.sql(read_sql("report/headline")).df()
        both = prominent_first(after.merge(before, "outer", "model", suffixes=("", "_before")))
        columns = {"model": both["model"]}
        for name, label in HEADLINE.items():
            columns |= {f"{label} before": both[f"{name}_before"], f"{label} after": both[name]}
        return Sheet("Headline", pd.DataFrame(columns), every=fine_percent)
