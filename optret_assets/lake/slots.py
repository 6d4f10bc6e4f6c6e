"""Sharing a machine's memory among heavy steps, whether the UI or the command line started them.

The memory is cut into a slot per worker, each a lock file. A lock ends with its process, so a kill frees it.
"""

import math
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from optret_assets.lake.machine import GB, Machine

PROCESS_BYTES = GB  # Python, Dagster and a model's library
POLL_SECONDS = 0.2


@contextmanager
def reserved(machine: Machine, needed: int, folder: Path) -> Iterator[int]:
    """Wait for enough slots to hold `needed` bytes. Yields the number of threads that go with them."""
    count = min(machine.workers, math.ceil((needed + PROCESS_BYTES) * machine.workers / machine.memory))
    locks = folder / f"slots-{socket.gethostname()}"
    free = [FileLock(locks / str(slot)) for slot in range(machine.workers)]
    with ExitStack() as held:
        # One process gathers at a time. Two could otherwise each hold a part of what the other waits for.
        with FileLock(locks / "queue"):
            while machine.workers - len(free) < count:
                slot = free.pop(0)
                with suppress(Timeout):
                    held.enter_context(slot.acquire(timeout=POLL_SECONDS / machine.workers))
                    continue
                free.append(slot)
        yield max(machine.threads, machine.cores * count // machine.workers)
