"""How the machine's cores and memory are shared among the processes that build."""

from dataclasses import dataclass

from optret_assets.lake.limits import usable_cores, usable_memory

GB = 2**30
GB_PER_WORKER = 4  # what a month of the paper's size needs
MAX_DEFAULT_WORKERS = 8  # beyond this, Dagster's SQLite run history is the bottleneck
DUCKDB_SHARE = 0.6  # of a worker's memory; the rest is for Python, the models and the system


@dataclass(frozen=True)
class Machine:
    """The cores and bytes that a build may use, and the number of processes that share them."""

    cores: int
    memory: int
    workers: int

    @classmethod
    def detect(cls, workers: int | None = None, memory_gb: float | None = None) -> "Machine":
        cores = usable_cores()
        memory = int(memory_gb * GB) if memory_gb else usable_memory()
        fitting = max(1, min(cores, memory // (GB_PER_WORKER * GB), MAX_DEFAULT_WORKERS))
        return cls(cores, memory, workers or fitting)

    def alone(self) -> "Machine":
        """The whole machine for one process."""
        return Machine(self.cores, self.memory, 1)

    @property
    def threads(self) -> int:
        return max(1, self.cores // self.workers)

    @property
    def duckdb_memory(self) -> int:
        return int(self.memory * DUCKDB_SHARE / self.workers)
