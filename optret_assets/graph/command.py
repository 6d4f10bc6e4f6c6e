"""What `optret run` does with Dagster. That is imported only if there is something to record, or to load."""

from optret_assets.interface import Progress
from optret_assets.interface.updating import Update
from optret_assets.lake.scheduling import Workers
from optret_assets.plan import Plan
from optret_assets.project import ProjectFolder


class ProjectHistory:
    """Builds in runs of the project's own Dagster instance."""

    def build(self, update: Update, workers: Workers, on_progress: Progress) -> None:
        from optret_assets.graph.home import prepare_home
        from optret_assets.graph.runs import in_new_run

        with prepare_home(update.plan.project).open() as instance:
            in_new_run(instance, update, workers, on_progress)

    def own_assets(self, project: ProjectFolder) -> dict[str, set[str]]:
        if not project.own_asset_files:
            return {}
        from optret_assets.graph.own import tables_read

        return tables_read(project)

    def build_own_assets(self, plan: Plan, names: list[str]) -> int:
        from optret_assets.graph.home import prepare_home
        from optret_assets.graph.own import materialize_stale
        from optret_assets.graph.runs import command_tags

        with prepare_home(plan.project).open() as instance:
            return materialize_stale(plan, instance, command_tags(), names)
