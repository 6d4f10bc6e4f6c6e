"""The steps that join the families and rank them into features."""

from collections.abc import Sequence
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.catalogue import Catalogue
from optret_assets.characteristics.family import GROUP, PER_STOCK, Family
from optret_assets.characteristics.ranking import rank
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Column, Table, quote
from optret_assets.plan.dates import BY_FORMATION
from optret_assets.plan.task import Task

_step = partial(Step, group=GROUP, axis=Axis.MONTHS, dating=BY_FORMATION)


def _join(families: Sequence[Family]) -> str:
    first, *others = families
    joins = (f"left join {quote(family.name)} using ({', '.join(family.step.table.key)})" for family in others)
    return f"select * from {first.name} {' '.join(joins)}"


def joined(catalogue: Catalogue) -> Step:
    """The view `characteristics`."""
    first, query = catalogue.families[0], _join(catalogue.families)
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
    """The star: what varies by contract is stored per contract, and the rest once per stock."""
    return (
        _features(
            "features",
            "The contract and bucket characteristics, ranked among the positions of each formation date.",
            [family for family in catalogue.families if family.key != PER_STOCK],
        ),
        _features(
            "stock_features",
            "The underlying and stock characteristics, ranked among the stocks of each formation date.",
            [family for family in catalogue.families if family.key == PER_STOCK],
        ),
    )


def _features(name: str, description: str, families: Sequence[Family]) -> Step:
    key, entries = families[0].key, Catalogue(families).entries
    ranked = (
        Column(entry.name, "float", "0 or 1." if entry.is_indicator else "Rank from -1 to 1; 0 if missing.")
        for entry in entries
    )
    labels = dict.fromkeys((*PER_STOCK, *key))
    table = Table(name, description, tuple(column.name for column in key), (*labels, *ranked))

    # The view's own inputs, so that a stock's row is not first copied to each of its contracts.
    query = f"select {', '.join(map(quote, table.names))} from ({_join(families)})"
    is_indicator = {entry.name: entry.is_indicator for entry in entries}

    def build(task: Task) -> DuckDBPyRelation:
        return task.db.from_df(rank(task.db.execute(query).df(), is_indicator))

    return _step(table, build=build, inputs=(Input("characteristics"),))
