"""[compute] and [updates]: where and when to build."""

from pydantic import (
    Field,
)

from optret_assets.lake.machine import Machine
from optret_assets.settings.section import Section


class Compute(Section):
    """Where to build, and within what limits. They change no result."""

    workers: int | None = Field(default=None, ge=1, le=256)
    memory_gb: float | None = Field(default=None, ge=0.5)
    query_seconds: float = Field(default=60, gt=0, le=86_400)
    cluster: str | None = Field(default=None, min_length=1)

    @property
    def machine(self) -> Machine:
        return Machine.detect(self.workers, self.memory_gb)


class Updates(Section):
    """What the daemon of `optret ui` does by itself."""

    schedule: str | None = None
    repair: bool = False
