"""The one way in which outcomes become errors and portfolios.

An analysis supplies entries: rows like those of sql/evaluation/scored.sql, whose struct `cell` says which of them
belong together. The results have a column for each field of the cell.
"""

from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation

from optret_assets.plan.task import Task
from optret_assets.settings.model_names import featured

STOCK_CAP = 0.1  # the most that one stock may be of a leg, where weights are capped


def provide_outcomes(task: Task) -> None:
    """Make `outcomes`, from `option_returns` as it now stands."""
    task.sql("outcomes", effective_spread=task.settings.costs.effective_spread).create_view("outcomes")


def scored(task: Task) -> DuckDBPyRelation:
    """Each model's forecasts beside the outcomes, as the table `scored`.

    Through a view, DuckDB may join another table to the forecasts on `model` alone, and fill the disk with the product.
    """
    provide_outcomes(task)
    task.db.execute("drop table if exists scored")
    task.store("scored")
    return task.db.table("scored")


def of_models(rows: DuckDBPyRelation, models: list[str]) -> DuckDBPyRelation:
    """The rows of those models."""
    return rows.filter(ColumnExpression("model").isin(*map(ConstantExpression, models)))


def featured_only(task: Task, rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Without the members of an ensemble, also as the view `featured`."""
    return of_models(rows, featured(task.settings.models.names)).create_view("featured")


def with_cell(entries: DuckDBPyRelation, fields: str) -> DuckDBPyRelation:
    """The entries with more fields in their cells, written like `name := expression`."""
    return entries.select(f"* replace (struct_insert(cell, {fields}) as cell)")


def pools(task: Task, entries: DuckDBPyRelation) -> DuckDBPyRelation:
    """An entry for each stock of each cell."""
    entries.create_view("pooled")
    return task.sql("pools")


def sort(task: Task, entries: DuckDBPyRelation) -> DuckDBPyRelation:
    """The entries with their `quantile`."""
    entries.create_view("entries")
    return task.sql("sorted")


def capped(task: Task, entries: DuckDBPyRelation) -> DuckDBPyRelation:
    """The entries that can be sorted, weighted so that no stock has more than `STOCK_CAP` of its quantile."""
    sort(task, entries).create_view("members")
    return task.db.from_arrow(task.sql("capped_entries", cap=STOCK_CAP).to_arrow_table())


def portfolios(task: Task, members: DuckDBPyRelation) -> DuckDBPyRelation:
    """`columns.RETURNS` for each cell and portfolio of sorted entries."""
    members.create_view("members")
    return _flat(task, task.sql("portfolios"))


def errors(task: Task, entries: DuckDBPyRelation) -> DuckDBPyRelation:
    """`columns.ERRORS` for each cell."""
    entries.create_view("entries")
    return _flat(task, task.sql("errors"))


def results(task: Task, entries: DuckDBPyRelation) -> DuckDBPyRelation:
    """`columns.RESULTS` for each cell."""
    sort(task, entries).filter("quantile in (1, quantiles)").create_view("members")
    spreads = task.sql("portfolios").filter("portfolio = 'H-L'").select("cell, ret as high_low, late, net")
    return _flat(task, task.sql("errors").set_alias("errors").join(spreads.set_alias("spreads"), "cell", "left"))


def _flat(task: Task, rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Computed at once, since the views behind the rows are replaced by the next sort."""
    return task.db.from_arrow(rows.select("unnest(cell), * exclude (cell)").to_arrow_table())


def stacked(task: Task, *parts: DuckDBPyRelation) -> DuckDBPyRelation:
    """The rows of all parts. A column that one lacks is null there."""
    for number, part in enumerate(parts):
        part.create_view(f"part_{number}")
    return task.db.sql(" union all by name ".join(f"from part_{number}" for number in range(len(parts))))
