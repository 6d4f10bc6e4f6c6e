"""Runs on a Dask cluster that shares the project's folder. Its workers write Parquet; this process alone records it."""

import traceback
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import copy

from optret_assets.errors import OptretError
from optret_assets.graph.home import History
from optret_assets.graph.naming import Names
from optret_assets.graph.remote import build_remotely
from optret_assets.graph.runs import Runner
from optret_assets.interface.updating import Outcome, Run, WorkerPool
from optret_assets.lake.code import package_version
from optret_assets.lake.store import Lake
from optret_assets.plan import Plan

CONNECT_SECONDS = 15


@contextmanager
def start_workers(plan: Plan, history: History, names: Names, notify: Callable[[str], None]) -> Iterator[WorkerPool]:
    """Dask gives the task of a worker that dies to another."""
    try:
        import distributed
    except ImportError:
        raise OptretError(
            "`cluster` under [compute] needs Dask.", "Install optret with its extra: [cluster]."
        ) from None
    address, lake, token = plan.settings.compute.cluster, Lake(plan.project.lake), uuid.uuid4().hex
    remedy = "Check it, or remove `cluster` under [compute], and run again; finished partitions are kept."
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptretError(f"The Dask scheduler at {address} does not answer: {error}.", remedy) from None

    def execute(runs: Sequence[Run]) -> Iterator[tuple[Run, Outcome]]:
        futures = {
            client.submit(
                build_remotely,
                shared,
                token,
                package_version(),
                *run,
                [lake.record(*node) for node in run.nodes],
                key=f"{run.tables[0]}-{run.partition}-{token}",
            ): run
            for run in runs
        }
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                results = future.result()
            except distributed.KilledWorker:
                killed = f"Several workers died while building {futures[future].nodes[0]}. Give them more memory."
                yield futures[future], Outcome(0, killed)
            except (CancelledError, OSError) as error:
                raise OptretError(f"The Dask cluster at {address} failed: {error}.", remedy) from None
            except Exception:  # a fault in optret, which here as on one machine fails only its own run
                yield futures[future], Outcome(0, traceback.format_exc())
            else:
                yield futures[future], runner.execute(futures[future], results)

    with client:
        # As a task, the plan is sent once and yet outlives any worker that holds it.
        runner, shared = Runner(plan, history, names), client.submit(copy, plan, key=f"plan-{token}")
        if not client.nthreads():
            notify(f"The cluster at {address} has no worker yet. Waiting for one.")
        yield execute
