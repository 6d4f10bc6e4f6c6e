"""What in a lake no result needs."""

from dataclasses import dataclass
from pathlib import Path

from optret_assets.lake.pipeline import Node, Pipeline
from optret_assets.lake.repairs import Repair
from optret_assets.lake.store import Lake
from optret_assets.plan import Plan


@dataclass(frozen=True)
class Surplus:
    """Files and folders of one kind."""

    what: str
    paths: list[Path]

    @property
    def size(self) -> int:
        files = (file for path in self.paths for file in (path, *path.rglob("*")) if file.is_file())
        return sum(file.stat().st_size for file in files)


def surplus(plan: Plan, pipeline: Pipeline) -> list[Surplus]:
    """Only what optret wrote, and only under the lake."""
    lake, wanted = Lake(plan.project.lake), set(pipeline.nodes(plan))
    tables = {node.table for node in wanted}
    stored = [Node(path.parent.name, path.stem) for path in sorted(lake.folder.glob("[!.]*/[!.]*.parquet"))]
    unwanted: dict[str, list[Path]] = {}
    is_known = plan.manifest.entries or not plan.settings.has_quotes  # before a scan, no month would be wanted
    for node in (node for node in stored if is_known and node not in wanted and lake.record(*node)):
        reason = "outside the study's span" if node.table in tables else "no longer in the project"
        unwanted.setdefault(f"{node.table}: {reason}", []).append(lake.path(*node))
    scratch = [".spill-*", ".*.tmp", "[!.]*/.*.tmp", ".work/discarded-*"]
    trials = [path for kind in ("*model_*", "*network_*") for path in lake.work.glob(f"{kind}/*") if path.is_dir()]
    found = [
        *(Surplus(what, paths) for what, paths in unwanted.items()),
        Surplus("Rows that the last scan does not use", plan.manifest.unused_batches(lake.folder)),
        Surplus("Scraps of interrupted runs", [path for pattern in scratch for path in lake.folder.glob(pattern)]),
        Surplus("Trials of unfinished searches", trials),
        Surplus("What `optret diff` compares with", list(lake.folder.glob(Repair(lake).folder.name))),
    ]
    return [kind for kind in found if kind.paths]
