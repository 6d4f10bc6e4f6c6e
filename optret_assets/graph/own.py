"""A project's own Dagster assets, from the Python files in its folder `assets`."""

import runpy
from collections.abc import Collection, Iterator
from graphlib import TopologicalSorter

import dagster as dg

from optret_assets.errors import OptretError, blamed_on
from optret_assets.graph.assets import asset_definitions
from optret_assets.graph.naming import Names
from optret_assets.graph.runs import BUILDS, QUIET
from optret_assets.lake.basis import digest
from optret_assets.lake.code import script_version
from optret_assets.lake.partitions import WHOLE
from optret_assets.lake.step import Step
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.steps import configured

SEE_MANUAL = "docs/python.md has an example."
VERSION = "optret/version"
STORAGE = "io_manager"


def own_definitions(project: ProjectFolder) -> dg.Definitions:
    """The assets and checks at the top level of each file, or its `defs` if it has that."""
    found = []
    for path in project.own_asset_files:
        with blamed_on(path, SEE_MANUAL):
            names = runpy.run_path(str(path), run_name=f"optret_own_{path.stem}")
        assets = [value for value in names.values() if isinstance(value, dg.AssetsDefinition)]
        found.append(names["defs"] if isinstance(names.get("defs"), dg.Definitions) else dg.Definitions(assets=assets))
    # A run in this process would otherwise keep an asset's value in memory, where no later run could find it.
    has_storage = any(STORAGE in (each.resources or {}) for each in found)
    storage = dg.Definitions(resources={} if has_storage else {STORAGE: dg.FilesystemIOManager()})
    return dg.Definitions.merge(storage, *found)


def with_own(project: ProjectFolder, definitions: dg.Definitions) -> dg.Definitions:
    """optret's definitions and the project's own."""
    if not project.own_asset_files:
        return definitions
    try:
        merged = dg.Definitions.merge(definitions, own_definitions(project))
        dg.Definitions.validate_loadable(merged)
    except dg.DagsterError as error:
        raise OptretError(f"The files in assets/ do not fit the project: {error}", SEE_MANUAL) from None
    return merged


def tables_read(project: ProjectFolder) -> dict[str, set[str]]:
    """Each own asset's name, in the order of building, with the tables and own assets that it rests on."""
    parents = {
        _name(spec.key): {_name(dep.asset_key) for dep in spec.deps} for spec in _specs(own_definitions(project))
    }
    ancestors: dict[str, set[str]] = {}
    for name in TopologicalSorter(parents).static_order():
        if name in parents:
            ancestors[name] = parents[name].union(*(ancestors.get(parent, ()) for parent in parents[name]))
    return ancestors


def materialize_stale(
    plan: Plan, instance: dg.DagsterInstance, tags: dict[str, str], names: Collection[str] | None = None
) -> int:
    """Those own assets, or all, in each partition whose code or tables changed since its last run. Gives the count."""
    definitions, ancestors = with_own(plan.project, asset_definitions(plan, Names())), tables_read(plan.project)
    job, count = definitions.resolve_implicit_global_asset_job_def(), 0
    steps = configured(plan.project)
    specs = {_name(spec.key): spec for spec in _specs(definitions)}
    code = [script_version(path.read_bytes()).hash for path in plan.project.own_asset_files]
    for name in (name for name in ancestors if names is None or name in names):
        chain = [specs[each] for each in (name, *ancestors[name]) if each in ancestors]
        looks_back = not any(dep.partition_mapping for spec in chain for dep in spec.deps)
        looks_back = looks_back and all(spec.partitions_def for spec in chain)
        partitions, tables = specs[name].partitions_def, [step for step in steps if step.name in ancestors[name]]
        for key in partitions.get_partition_keys(dynamic_partitions_store=instance) if partitions else [None]:
            version = digest([code, *_fingerprints(plan, tables, key if looks_back else None)])
            run_tags = {BUILDS: f"{name} {key}" if key else name}
            last = instance.get_run_records(dg.RunsFilter(tags=run_tags), limit=1)
            if last and last[0].dagster_run.is_success and last[0].dagster_run.tags.get(VERSION) == version:
                continue
            result = job.execute_in_process(
                run_config=QUIET,
                instance=instance,
                partition_key=key,
                raise_on_error=False,
                asset_selection=[specs[name].key],
                tags={**tags, **run_tags, VERSION: version},
            )
            if not result.success:
                raise OptretError(
                    f"Your asset {run_tags[BUILDS]} failed: {_cause(result)}", "Correct it, and run again."
                )
            count += 1
    return count


def _name(key: dg.AssetKey) -> str:
    return key.to_user_string()


def _specs(definitions: dg.Definitions) -> list[dg.AssetSpec]:
    assets = (each for each in definitions.assets or () if isinstance(each, dg.AssetsDefinition))
    return [spec for each in assets for spec in each.specs]


def _fingerprints(plan: Plan, tables: list[Step], newest: str | None) -> Iterator[str | None]:
    """Those of the tables' partitions up to a month, a year or a day."""
    for step in tables:
        for key in plan.partitions(step.axis):
            if not newest or key == WHOLE or not newest[:4].isdigit() or key[: len(newest)] <= newest:
                record = plan.lake.record(step.name, key)
                yield record.fingerprint if record else None


def _cause(result: dg.ExecuteInProcessResult) -> str:
    for event in result.get_step_failure_events():
        if error := event.step_failure_data.error:
            return (error.cause or error).message.strip()
    return "its run was interrupted."
