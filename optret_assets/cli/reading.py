"""The commands that read what was built: sql and forecast. They build nothing and scan nothing."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from optret_assets.cli.console import say, show_table, warn, write_csv
from optret_assets.errors import OptretError
from optret_assets.lake.catalog import Catalog, open_catalog
from optret_assets.lake.code import read_sql
from optret_assets.models.names import with_ensembles
from optret_assets.plan import Plan
from optret_assets.project import Project
from optret_assets.report import notices, summaries
from optret_assets.sources.manifest import Manifest
from optret_assets.sources.scan import has_unscanned_changes
from optret_assets.steps import pipeline


def sql(folder: Path, query: str) -> None:
    """Run the user's query over the project's tables."""
    with _catalog(folder) as catalog:
        words = set(re.findall(r"\w+", query.lower()))
        named = [step.name for step in catalog.pipeline if step.name in words]
        try:
            rows = catalog.db.sql(query)
            if rows is not None and sys.stdout.isatty():
                rows.show()
            elif rows is not None:
                write_csv(rows)
        except duckdb.Error as error:
            if isinstance(error, duckdb.CatalogException):
                catalog.require(*named)
            tables = ", ".join(catalog.built) or "none yet"
            raise OptretError(f"{str(error).strip()}\n", f"Correct the query. The built tables: {tables}.") from None
        _warn_if_stale(catalog, named)
        if catalog.plan.project.is_simulated:
            warn(notices.SIMULATED)


def forecast(folder: Path, model: str | None, each_side: int, as_csv: bool) -> None:
    """Show the newest formation date's forecasts, best first."""
    with _catalog(folder) as catalog:
        catalog.require("forecasts", "positions")
        _warn_if_stale(catalog, ["forecasts"])
        plan = catalog.plan
        newest = catalog.db.sql(read_sql("evaluation/newest_forecasts"))
        names = plan.settings.models.names
        model = model or _default_model(names, {name for (name,) in newest.select("model").distinct().fetchall()})
        rows = newest.filter(duckdb.ColumnExpression("model") == duckdb.ConstantExpression(model)).order("rank")
        frame = rows.df()
        if frame.empty:
            raise OptretError(
                f"There are no forecasts by a model named {model}.",
                f"Choose from {', '.join(with_ensembles(names))}, and build them with `optret run`.",
            )
        for notice in notices.about_data(plan):
            (warn if as_csv else say)(notice)
        if as_csv:
            write_csv(rows.select(f"*, {plan.project.is_simulated} as is_simulated"))
            return
        say(
            f"Forecasts by {model} of the next {plan.settings.study.horizon}'s delta-hedged return, before costs, "
            f"for {len(frame):,} positions formed on {frame['formation_date'].max().date()}:"
        )
        show_table(summaries.extremes(frame, each_side), text_columns=4)


def _default_model(names: list[str], built: set[str]) -> str:
    """The paper's best if it exists, or else the last of the configured models that does."""
    return next((name for name in ("n_en", *reversed(names)) if name in built), names[-1])


def show_headline(plan: Plan) -> None:
    """Print the report's first table, with its notices."""
    with open_catalog(plan, pipeline(plan.project)) as catalog:
        show_table(summaries.headline(catalog.db))
        say(f"Returns are per {plan.settings.study.horizon}, at mid quotes and before costs.")
        for notice in notices.about_data(plan) + notices.about_length(summaries.test_periods(catalog.db)):
            say(notice)


@contextmanager
def _catalog(folder: Path) -> Iterator[Catalog]:
    project = Project.open(folder)
    with open_catalog(Plan(project, Manifest.read(project.lake)), pipeline(project)) as catalog:
        yield catalog


def _warn_if_stale(catalog: Catalog, tables: Iterable[str]) -> None:
    if not (built := set(tables) & set(catalog.built)):
        return
    if has_unscanned_changes(catalog.plan):
        warn("The source files or their settings have changed since this was built. See `optret status`.")
    elif stale := catalog.stale(built):
        warn(stale)
