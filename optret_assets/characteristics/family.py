"""A family: the characteristics that one step computes, and the table that holds them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.entry import Characteristic
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Dating, Input, Step
from optret_assets.lake.table import Column, Table
from optret_assets.market.columns import CONTRACT_ID, FORMATION_DATE, UNDERLYING
from optret_assets.plan.dates import BY_FORMATION
from optret_assets.plan.task import Task

GROUP = "characteristics"
BUCKET = Column("bucket", "varchar", "short_term_ or long_term_, then atm, itm_call, itm_put, otm_call or otm_put.")
PER_CONTRACT = (FORMATION_DATE, CONTRACT_ID)
PER_BUCKET = (FORMATION_DATE, UNDERLYING, BUCKET)
PER_STOCK = (FORMATION_DATE, UNDERLYING)


@dataclass(frozen=True)
class Family:
    """`build` returns the columns of `key` and `labels`, and one for each entry. The rest is as in `Step`."""

    name: str
    description: str
    key: tuple[Column, ...]
    entries: Sequence[Characteristic]
    build: Callable[[Task], DuckDBPyRelation]
    inputs: tuple[Input, ...]
    labels: tuple[Column, ...] = ()
    dating: Dating | None = BY_FORMATION

    @cached_property
    def step(self) -> Step:
        values = (Column(entry.name, "double", entry.definition) for entry in self.entries)
        key = tuple(column.name for column in self.key)
        table = Table(self.name, self.description, key, (*self.key, *self.labels, *values))
        return Step(table, GROUP, Axis.MONTHS, self.build, self.inputs, dating=self.dating)
