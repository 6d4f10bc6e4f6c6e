"""The machine as a container or a SLURM job sees it, from files and variables that imitate theirs."""

import os
from types import SimpleNamespace

import pytest

from optret_assets.lake import limits
from optret_assets.lake.machine import GB, Machine

VERSION_1 = "5:memory:/slurm/job_7/step_0\n3:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/other\n0::/\n"


@pytest.fixture
def detect(tmp_path, monkeypatch):
    """On a machine of 64 cores and 256 GB."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: SimpleNamespace(total=256 * GB))
    monkeypatch.setattr(limits, "MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def detected(files, **settings):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n".replace("\n\n", "\n"))
        machine = Machine.detect(**settings)
        return machine.cores, machine.memory / GB, machine.workers

    return detected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, (64, 256, 8)),
        ({"memberships": "0::/", "memory.max": "max", "cpu.max": "max 100000"}, (64, 256, 8)),
        ({"memberships": "0::/", "memory.max": 8 * GB, "cpu.max": "250000 100000"}, (3, 8, 2)),
        (
            {
                "memberships": "0::/job/step/task",
                "job/memory.max": 16 * GB,
                "job/step/task/memory.max": "max",
                "job/step/cpu.max": "50000 100000",
                "other/memory.max": GB,
            },
            (1, 16, 1),
        ),
        (
            {
                "memberships": VERSION_1,
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "memory/slurm/job_7/memory.limit_in_bytes": 12 * GB,
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 100_000,
                "cpu/slurm/job_7/cpu.cfs_quota_us": 400_000,
                "cpu/slurm/job_7/cpu.cfs_period_us": 100_000,
            },
            (4, 12, 3),
        ),
        # A container is told its group's name on the host, and sees that group as the root.
        ({"memberships": "5:memory:/docker/0a1b", "memory/memory.limit_in_bytes": 4 * GB}, (64, 4, 1)),
    ],
)
def test_the_tightest_control_group_counts(detect, files, expected):
    assert detect(files) == expected


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"CPUS_ON_NODE": "4", "MEM_PER_NODE": "16384"}, (4, 16, 4)),
        ({"CPUS_ON_NODE": "4", "MEM_PER_CPU": "2048"}, (4, 8, 2)),
        ({"CPUS_ON_NODE": "128", "MEM_PER_NODE": "0"}, (64, 256, 8)),
        ({"CPUS_ON_NODE": "4(x2)", "MEM_PER_NODE": ""}, (64, 256, 8)),
    ],
)
def test_a_slurm_job_has_what_it_was_given_unless_the_settings_say_otherwise(detect, monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert detect({}) == expected
    assert detect({}, workers=3, memory_gb=20) == (expected[0], 20, 3)
