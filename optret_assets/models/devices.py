"""Fitting on a GPU that the workers share, and on the CPU when it is full."""

import gc
import re
import sys
from collections.abc import Callable
from typing import TypeVar

from optret_assets.lake.notes import WARNING
from optret_assets.lake.slots import reserved
from optret_assets.lake.store import Lake
from optret_assets.plan.task import Task
from optret_assets.settings.models import Device

T = TypeVar("T")

# By its words, since the error may have been raised in another process or in a user's estimator.
IS_FULL = re.compile(
    r"CUDA (error: )?out of memory|CUBLAS_STATUS_ALLOC_FAILED"  # PyTorch
    r"|cudaErrorMemoryAllocation|Memory allocation error on worker"  # XGBoost
)


def fit_where_room(task: Task, allowed: Device, fit: Callable[[Device], T]) -> T:
    """Try beside the other workers' fits, then with the GPU to itself, and last on the CPU, with a warning.

    So the device that a model gets does not depend on what the other workers happen to be doing.
    """
    if allowed == "cpu":
        return fit("cpu")
    machine = task.settings.compute.machine
    one_slot, every_slot = 0, machine.memory
    for share in [one_slot, every_slot] if machine.workers > 1 else [every_slot]:
        with reserved(machine, share, Lake(task.project.lake).work / "gpu"):
            try:
                return fit("auto")
            except Exception as error:
                if not IS_FULL.search(str(error)):
                    raise
            finally:
                _release_memory()
    task.notes[WARNING] = "The GPU ran out of memory, so the fit was finished on the CPU."
    return fit("cpu")


def _release_memory() -> None:
    """PyTorch keeps the memory of freed tensors, where no other process can use it."""
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()
