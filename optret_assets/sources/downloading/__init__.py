"""What every download shares: its folder, its files with their receipts, and trying again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Notify = Callable[[str], None]
Progress = Callable[[str, int, int], None]
Outcome = Literal["changed", "unchanged", "empty"]


@dataclass(frozen=True)
class Summary:
    """The span that is now here, in words, and the parts that were fetched of each source that is not skipped."""

    span: str
    fetched: dict[str, dict[str, Outcome]]
