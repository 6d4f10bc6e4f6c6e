"""The steps that join the families and rank them into features."""

from collections.abc import Sequence
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.catalogue import Catalogue
from optret_assets.characteristics.entry import Characteristic
from optret_assets.characteristics.family import GROUP, PER_CONTRACT, PER_STOCK
from optret_assets.characteristics.ranking import rank
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Column, Table, quote
from optret_assets.lake.task import Task
from optret_assets.plan import Axis

_step = partial(Step, group=GROUP, axis=Axis.MONTHS, code=("characteristics",))


def joined(catalogue: Catalogue) -> Step:
    """The view `characteristics`."""
    first, *others = catalogue.families
    joins = (f"left join {quote(family.name)} using ({', '.join(family.step.table.key)})" for family in others)
    query = f"select * from {first.name} {' '.join(joins)}"
    values = (Column(entry.name, "double", entry.definition) for entry in catalogue.entries)
    table = Table(
        "characteristics",
        "Every characteristic of every position, unscaled: a view that joins the families' tables.",
        first.step.table.key,
        (*first.key, *first.labels, *values),
    )
    inputs = tuple(Input(family.name) for family in catalogue.families)
    return _step(table, build=lambda task: task.db.sql(query), inputs=inputs, view=query)


def features(catalogue: Catalogue) -> tuple[Step, Step]:
    """The two tables of the star."""
    return (
        _features(
            "features",
            "The contract and bucket characteristics, ranked among the positions of each formation date.",
            PER_CONTRACT,
            catalogue.per_contract,
        ),
        _features(
            "stock_features",
            "The underlying and stock characteristics, ranked among the stocks of each formation date.",
            PER_STOCK,
            catalogue.per_stock,
        ),
    )


def _features(name: str, description: str, key: tuple[Column, ...], entries: Sequence[Characteristic]) -> Step:
    ranked = (
        Column(entry.name, "float", "0 or 1." if entry.is_indicator else "Rank from -1 to 1; 0 if missing.")
        for entry in entries
    )
    labels = dict.fromkeys((*PER_STOCK, *key))
    table = Table(name, description, tuple(column.name for column in key), (*labels, *ranked))

    def build(task: Task) -> DuckDBPyRelation:
        rows = task.db.view("characteristics").select(*map(quote, table.names)).distinct()
        return task.db.from_df(rank(rows.df(), entries))

    return _step(table, build=build, inputs=(Input("characteristics"),))
