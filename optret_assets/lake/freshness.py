"""Which partitions are stale, and why."""

from dataclasses import dataclass
from functools import cache

from optret_assets.errors import OptretError
from optret_assets.lake.code import code_version, digest
from optret_assets.lake.files import file_hash
from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.store import Lake, Record
from optret_assets.months import first_day, last_day, shift
from optret_assets.plan import Plan
from optret_assets.sample.calendar import trading_days_between

NAMED_CHANGES = 3


@dataclass(frozen=True)
class State:
    """A partition's condition. It is fresh when there is no `reason` to build it.

    `waits_for` lists its inputs that are not fresh. `obstacle` is why it cannot be built at all.
    """

    record: Record | None
    reason: str | None
    waits_for: tuple[Node, ...] = ()
    obstacle: OptretError | None = None


class Freshness:
    """Compares each partition's record with what it would be built from now."""

    def __init__(self, plan: Plan, pipeline: Pipeline, *, read_only: bool = False) -> None:
        self.plan = plan
        self.pipeline = pipeline
        self._lake = Lake(plan.project.lake, read_only)
        self._states: dict[Node, State] = {}
        self._code = cache(lambda table: digest([code_version(pipeline[table].code), pipeline[table].table]))
        self._upstream = cache(lambda node: pipeline.upstream(plan, node))

    def state(self, node: Node) -> State:
        if node not in self._states:
            self._states[node] = self._examine(node)
        return self._states[node]

    def stale(self) -> dict[Node, str]:
        """Every partition that is not fresh, with the reason, in dependency order."""
        return {node: reason for node in self.pipeline.nodes(self.plan) if (reason := self.state(node).reason)}

    def look_again(self) -> None:
        """Notice what has been built since. Under one plan, what is fresh stays fresh."""
        self._states = {node: state for node, state in self._states.items() if not state.reason}

    def basis(self, node: Node) -> dict[str, str]:
        """A hash of each thing that the partition's rows depend on, under the name that a user is told."""
        step = self.pipeline[node.table]
        month = node.partition if step.axis.is_monthly else None
        newest = f"{node.partition}-12" if step.study and step.axis.is_yearly else month
        records = {str(source): self.state(source).record for source in self._upstream(node)}
        return {
            **{name: digest(value) for name, value in step.uses(self.plan, node.partition).items()},
            **{name: record.as_of(newest) if record else "" for name, record in records.items()},
            "optret's code": self._code(node.table),
            "the exchange calendar": _calendar(month) if month else "",
            "[simulation]": digest(step.is_simulated(self.plan.project)),
        }

    def _examine(self, node: Node) -> State:
        record = self._lake.record(*node)
        try:
            basis = self.basis(node)
            sources = self._upstream(node)
        except OptretError as obstacle:
            return State(record, str(obstacle), obstacle=obstacle)
        waits_for = tuple(source for source in sources if self.state(source).reason)
        file = self.pipeline[node.table].file
        if record is None and self._lake.is_damaged(*node):
            return State(record, "damaged", waits_for)
        if record is None or (file and not file(self.plan.project).is_file()):
            return State(record, "not built", waits_for)
        optional = self.pipeline[node.table].may_use(self.plan, node.partition)
        basis |= {name: digest(value) for name, value in optional.items() if name in record.basis}
        if changed := [name for name in basis | record.basis if basis.get(name) != record.basis.get(name)]:
            return State(record, f"changed: {name_some(changed)}", waits_for)
        if file and record.file_hash != file_hash(file(self.plan.project)):
            return State(record, f"changed: {file(self.plan.project).name}", waits_for)
        if waits_for:
            return State(record, f"waits for {name_some([str(source) for source in waits_for])}", waits_for)
        return State(record, None)


@cache
def _calendar(month: str) -> str:
    """A new release of the calendar can add a closure."""
    return digest(trading_days_between(first_day(shift(month, -1)), last_day(shift(month, 2))))


def name_some(names: list[str]) -> str:
    """The first few names, and a count of the rest."""
    rest = len(names) - NAMED_CHANGES
    return ", ".join(names[:NAMED_CHANGES]) + (f" and {rest} more" if rest > 0 else "")
