"""One formation date's forecasts, as trades."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from duckdb import DuckDBPyRelation

from optret_assets.catalog import Catalog
from optret_assets.errors import OptretError
from optret_assets.evaluation.costs import expected_costs
from optret_assets.evaluation.trades import Limits, drivers, trade_list
from optret_assets.interface import Notify
from optret_assets.interface.dates import span_of
from optret_assets.interface.reading import main_tables, warn_if_stale
from optret_assets.lake.pipeline import Node
from optret_assets.months import month_of
from optret_assets.plan.periods import Period
from optret_assets.project import ProjectFolder
from optret_assets.report.notices import about_data
from optret_assets.settings.model_names import trading_lead, with_ensembles

RECORD = ("audit_scores", "influence_scores")  # of a model's earlier forecasts


@dataclass(frozen=True)
class Trades:
    """`rows` has every position, by forecast. `catalog` also has those tables of `RECORD` that are built."""

    catalog: Catalog
    model: str
    rows: DuckDBPyRelation
    notices: list[str]


@contextmanager
def trades(
    project: ProjectFolder, as_of: str | date | None, model: str | None, limits: Limits, notify: Notify
) -> Iterator[Trades]:
    """By default those of `tradable`, or else of the lead model, on the newest formation date."""
    with main_tables(project, ["forecasts", *RECORD]) as catalog:
        catalog.require("forecasts", "positions")
        is_stale = warn_if_stale(catalog, ["forecasts"], notify)
        period, model = _chosen(catalog, as_of, model)
        month = month_of(period.formation_date)
        with catalog.task(Node("expected_costs", month), Node("shap_values", month)) as task:
            expected_costs(task).create_view("expected_costs")
            trade_list(task, period.formation_date, model, limits).to_table("trades")
            listed = list(task.db.table("trades").filter("list is not null").df()["contract_id"])
            if is_stale:
                notify("The drivers are left out, since the stored models may not be those that made these forecasts.")
            task.db.from_df(drivers(task, period, model, [] if is_stale else listed)).create_view("drivers")
            rows = task.db.sql("from trades left join drivers using (contract_id) order by rank")
            # New columns follow this one, so that the earlier ones keep their places.
            first = ", ".join(rows.columns[: rows.columns.index("forecast") + 1])
            rows = rows.select(f"{first}, {project.is_simulated} as is_simulated, * exclude ({first})")
            yield Trades(catalog, model, rows, about_data(catalog.plan))


def _chosen(catalog: Catalog, as_of: str | date | None, model: str | None) -> tuple[Period, str]:
    first, last = span_of(as_of) if as_of else (date.min, date.max)
    query = "select formation_date, list(distinct model) from forecasts where formation_date <= ? group by all"
    [(day, built)] = catalog.db.sql(f"{query} order by 1 desc limit 1", params=[last]).fetchall() or [(None, [])]
    if as_of and (day is None or day < first):
        before = f"The last one before it is {day}." if day else "It lies before the first."
        raise OptretError(f"Forecasts are made on formation dates, and {as_of} is none.", before)
    names = catalog.plan.settings.models.names
    if not model:
        model = trading_lead([name for name in names if name in built] or names)
    if model not in built:
        raise OptretError(
            f"There are no forecasts by a model named {model}.",
            f"Choose from {', '.join(with_ensembles(names))}, and build them with `optret run`.",
        )
    for period in catalog.plan.tested(catalog.plan.periods):
        if period.formation_date == day:
            return period, model
    raise OptretError(f"The forecasts of {day} were made under other settings.", "Build them again with `optret run`.")
