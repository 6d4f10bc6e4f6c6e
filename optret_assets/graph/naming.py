"""The names of a project's definitions, which a prefix keeps apart from a team's own."""

import re
from dataclasses import dataclass

import dagster as dg

from optret_assets.errors import OptretError


@dataclass(frozen=True)
class Names:
    """Without a prefix, an asset's key is its table's name."""

    prefix: str | None = None

    def __post_init__(self) -> None:
        if self.prefix is not None and not re.fullmatch(r"[A-Za-z0-9_]+", self.prefix):
            raise OptretError(f"The prefix {self.prefix!r} is no name.", "Use letters, digits and underscores.")

    def key(self, table: str) -> dg.AssetKey:
        return dg.AssetKey([self.prefix, table] if self.prefix else table)

    def name(self, name: str) -> str:
        """For a job, an op, a schedule, a sensor or a resource."""
        return f"{self.prefix}_{name}" if self.prefix else name
