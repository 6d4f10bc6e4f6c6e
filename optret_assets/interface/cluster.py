"""Workers on a Dask cluster that shares the project's folder. They write Parquet; this process alone records it."""

import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any

from optret_assets.errors import OptretError
from optret_assets.interface import Notify
from optret_assets.interface.remote import Request, build_remotely
from optret_assets.lake.code import package_version
from optret_assets.lake.pipeline import Node
from optret_assets.lake.scheduling import BuildResult, Workers
from optret_assets.plan import Plan

CONNECT_SECONDS = 15
REMEDY = "Check it, or remove `cluster` under [compute], and run again; finished partitions are kept."


class _Cluster:
    """Dask gives the task of a worker that dies to another."""

    def __init__(self, client: Any, plan: Plan) -> None:
        import distributed

        self._client, self._plan, self._token = client, plan, uuid.uuid4().hex
        # As a task, the plan is sent once and yet outlives any worker that holds it.
        self._shared = client.submit(copy, plan, key=f"plan-{self._token}")
        self._finished = distributed.as_completed(loop=client.loop)
        self._nodes: dict[Any, list[Node]] = {}

    def submit(self, nodes: list[Node], even_if_fresh: set[Node]) -> None:
        request = Request(self._token, package_version(), {n: self._plan.lake.record(*n) for n in nodes}, even_if_fresh)
        future = self._client.submit(
            partial(build_remotely, request), self._shared, key="-".join([*nodes[0], self._token])
        )
        self._nodes[future] = nodes
        self._finished.add(future)

    def next_results(self) -> list[BuildResult]:
        import distributed

        future = next(self._finished)
        nodes = self._nodes.pop(future)
        try:
            results: list[BuildResult] = future.result()
        except distributed.KilledWorker:
            failure = f"Several workers died while building {nodes[0]}. Give them more memory."
            return [BuildResult(node, failure=failure) for node in nodes]
        except (CancelledError, OSError) as error:
            raise OptretError(
                f"The Dask cluster at {self._client.scheduler.address} failed: {error}.", REMEDY
            ) from None
        return results


@contextmanager
def start_workers(plan: Plan, notify: Notify) -> Iterator[Workers]:
    """Connect to the scheduler that the settings name."""
    try:
        import distributed
    except ImportError:
        raise OptretError(
            "`cluster` under [compute] needs Dask.", "Install optret with its extra: [cluster]."
        ) from None
    address = plan.settings.compute.cluster
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptretError(f"The Dask scheduler at {address} does not answer: {error}.", REMEDY) from None
    with client:
        if not client.nthreads():
            notify(f"The cluster at {address} has no worker yet. Waiting for one.")
        yield _Cluster(client, plan)
