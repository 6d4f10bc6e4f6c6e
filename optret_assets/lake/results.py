"""Building several partitions in order. The result is plain data, so that another machine can record it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder, Built, RejectedError
from optret_assets.lake.expectations import Verdict
from optret_assets.lake.pipeline import Node


@dataclass(frozen=True)
class BuildResult:
    """Either `built` or `failure` is set."""

    node: Node
    path: Path
    built: Built | None = None
    failure: str | None = None
    verdicts: list[Verdict] = field(default_factory=list)


def build_each(builder: Builder, nodes: Iterable[Node], *, rebuilds_fresh: bool) -> Iterator[BuildResult]:
    """A failure holds back only the tables that read the failed one."""
    held_back = set[str]()
    for node in nodes:
        if any(source.table in held_back for source in builder.pipeline[node.table].inputs):
            held_back.add(node.table)
        elif result := _build(builder, node, rebuilds_fresh):
            if result.failure:
                held_back.add(node.table)
            yield result


def _build(builder: Builder, node: Node, rebuilds_fresh: bool) -> BuildResult | None:
    path = builder.lake.path(*node)
    try:
        built = builder.build(node) if rebuilds_fresh else builder.build_if_stale(node)
    except OptretError as error:
        return BuildResult(node, path, None, str(error), error.verdicts if isinstance(error, RejectedError) else [])
    return BuildResult(node, path, built, None, built.verdicts) if built else None
