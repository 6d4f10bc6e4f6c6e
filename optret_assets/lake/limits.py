"""The cores and the memory that this process may use: the machine's, within its control groups and its SLURM job."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

MEMBERSHIPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
SLURM_UNIT = 2**20  # bytes


def usable_cores() -> int:
    """A quota of part of a core counts as a whole one."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    limits += _slurm("CPUS_ON_NODE")
    for group in _groups("cpu"):
        version_1 = [*_numbers(group / "cpu.cfs_quota_us"), *_numbers(group / "cpu.cfs_period_us")]
        for quota_and_period in (version_1, _numbers(group / "cpu.max")):
            if len(quota_and_period) == 2:
                limits.append(math.ceil(quota_and_period[0] / quota_and_period[1]))
    return min(limits)


def usable_memory() -> int:
    """In bytes."""
    limits: list[int] = [psutil.virtual_memory().total]
    by_core = [each * cores for each in _slurm("MEM_PER_CPU") for cores in _slurm("CPUS_ON_NODE")]
    limits += [SLURM_UNIT * units for units in _slurm("MEM_PER_NODE") or by_core]
    for group in _groups("memory"):
        limits += [n for name in ("memory.limit_in_bytes", "memory.max", "memory.high") for n in _numbers(group / name)]
    return min(limits)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, since a limit binds all the groups below.

    Version 1 has a tree for each controller, and version 2 has one tree, whose line names no controller.
    """
    for line in _text(MEMBERSHIPS).splitlines():
        _, controllers, name = line.split(":", maxsplit=2)
        if not controllers or controller in controllers.split(","):
            tree, group = CGROUPS / (controller if controllers else ""), Path(name.lstrip("/"))
            yield from (tree / each for each in (group, *group.parents))


def _slurm(name: str) -> list[int]:
    return _positive(os.environ.get(f"SLURM_{name}", ""))


def _numbers(path: Path) -> list[int]:
    return _positive(_text(path))


def _positive(text: str) -> list[int]:
    """The absence of a limit is written as "max", -1 or 0."""
    return [int(word) for word in text.split() if word.isdecimal() and int(word)]


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
