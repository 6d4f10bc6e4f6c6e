"""Choosing the workers of an update."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from optret_assets.interface.updating import WorkerPool
from optret_assets.plan import Plan


def usual_workers(
    plan: Plan, notify: Callable[[str], None], launcher: object = None, prefix: str | None = None
) -> AbstractContextManager[WorkerPool]:
    """Those of the settings. They record their runs in the instance that `launcher` refers to, or else the project's.

    Dagster is imported here and not above, so that a run with nothing to do answers at once.
    """
    from optret_assets.graph import cluster, pool
    from optret_assets.graph.home import History, prepare_home
    from optret_assets.graph.naming import Names

    history = History(launcher=launcher) if launcher else prepare_home(plan.project)
    if plan.settings.compute.cluster:
        return cluster.start_workers(plan, history, Names(prefix), notify)
    return pool.start_workers(plan, history, Names(prefix))
