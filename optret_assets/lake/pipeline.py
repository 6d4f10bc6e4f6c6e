"""Steps in dependency order, and the relations between their partitions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from optret_assets.errors import OptretError
from optret_assets.lake.partitions import WHOLE, BasePlan
from optret_assets.lake.step import Input, Step
from optret_assets.lake.task import BaseTask


class Node(NamedTuple):
    """One partition of one table."""

    table: str
    partition: str

    def __str__(self) -> str:
        return self.table if self.partition == WHOLE else f"{self.table} {self.partition}"


class Pipeline:
    """Each step comes after all that it reads, and is given a task of the class `task_type`."""

    def __init__(self, steps: Iterable[Step], task_type: type[BaseTask]) -> None:
        self.task_type = task_type
        self._steps = {step.name: step for step in steps}

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps.values())

    def __contains__(self, name: str) -> bool:
        return name in self._steps

    def __getitem__(self, name: str) -> Step:
        if name not in self._steps:
            raise OptretError(f"The project no longer has the asset {name}.", "Reload the definitions.")
        return self._steps[name]

    def nodes(self, plan: BasePlan) -> list[Node]:
        return [Node(step.name, partition) for step in self for partition in plan.partitions(step.axis)]

    def read_through(self, plan: BasePlan, node: Node, source: Input) -> list[str]:
        """The partitions of one input that `node` reads."""
        return source.partitions(plan, self[node.table].axis, node.partition, self[source.table].axis)

    def upstream(self, plan: BasePlan, node: Node) -> list[Node]:
        """The partitions that `node` reads."""
        return [
            Node(source.table, partition)
            for source in self[node.table].inputs
            for partition in self.read_through(plan, node, source)
        ]

    def leading_to(self, names: Iterable[str]) -> "Pipeline":
        """The named steps and all that they depend on."""
        needed = set(names)
        if unknown := needed - self._steps.keys():
            raise OptretError(f"There is no asset named {min(unknown)}.", f"Choose from {', '.join(self._steps)}.")
        for step in reversed(self._steps.values()):
            if step.name in needed:
                needed.update(source.table for source in step.inputs)
        return Pipeline([step for step in self if step.name in needed], self.task_type)
