"""How a table is cut into partitions."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from optret_assets.errors import OptretError
from optret_assets.lake.machine import Machine
from optret_assets.lake.store import Lake

WHOLE = "all"  # the one partition of an overall table


class Axis(Enum):
    """The partitions that a table has."""

    OVERALL = "overall"
    MONTHS = "every month"
    TEST_MONTHS = "every month from the first forecast on"
    YEARS = "every year that a model learns from"
    TEST_YEARS = "every year that is forecast"

    @property
    def is_monthly(self) -> bool:
        return self in (Axis.MONTHS, Axis.TEST_MONTHS)

    @property
    def is_yearly(self) -> bool:
        return self in (Axis.YEARS, Axis.TEST_YEARS)


@dataclass(frozen=True)
class OwnYears:
    """The partitions of a companion study's yearly tables. They come from its own data, and not from the quotes.

    If the data gives none, `obstacle` says why.
    """

    keys: Callable[[], list[str]]
    obstacle: Callable[[], OptretError | None]
    value = "every year that the study forecasts"
    is_monthly = False
    is_yearly = True


Partitioning = Axis | OwnYears


class BasePlan(Protocol):
    """All that the engine knows of a project's plan. It also hands the plan to the steps' own functions."""

    @property
    def lake(self) -> Lake: ...

    @property
    def machine(self) -> Machine: ...

    @property
    def state(self) -> str:
        """A hash of all that results depend on."""
        ...

    def partitions(self, axis: Partitioning) -> list[str]: ...

    def require(self, axis: Partitioning) -> None:
        """Raise if no partition on that axis can be built."""
        ...
