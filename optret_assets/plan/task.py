"""What a step's `build` is given: its inputs, the settings that it reads, and the facts that it asks for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from inspect import ismethod
from pathlib import Path
from typing import Any, cast

import pyarrow as pa

from optret_assets.lake.basis import ask, digest, fact, recorded_so_far
from optret_assets.lake.code import package_version
from optret_assets.lake.task import BaseTask
from optret_assets.market.calendar import Calendar
from optret_assets.months import first_day, last_day
from optret_assets.plan import dates
from optret_assets.plan.periods import Period
from optret_assets.plan.plan import Plan
from optret_assets.project import ProjectFolder
from optret_assets.settings.file import Settings
from optret_assets.settings.section import Section

PERIODS = pa.schema(dict.fromkeys(("formation_date", "due_date", "end_date"), pa.date32()))
Key = str | list[str]  # an attribute, or a method with its arguments
TABLE_OF_METHOD = {"of_study": "studies", "experiment": "experiments", "model_dump": ""}


class Task(BaseTask):
    """The partition depends on each setting that its step reads."""

    @property
    def project(self) -> ProjectFolder:
        return recorded_project(self._plan)

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def calendar(self) -> Calendar:
        """A month depends on the trading days around it, which `begin` asks for, and any other partition on all."""
        self.ask(setting, "market", "calendar")
        if "-" not in self.partition:
            self.ask(dates.unscheduled_days)
        calendar: Calendar = self._plan.calendar
        return calendar

    @property
    def first_day(self) -> date:
        """Of its first month."""
        return first_day((self.months or [self])[0].partition)

    @property
    def last_day(self) -> date:
        """Of its last month."""
        return last_day((self.months or [self])[-1].partition)

    def begin(self) -> None:
        if "-" in self.partition:
            self.ask(dates.exchange_calendar, self.partition)
        if self.partition == self._plan.incomplete_month:
            self.notes["incomplete"] = f"The data ends on {max(self._plan.data_days)}."

    def checkpoints(self) -> Path | None:
        """A folder that outlives a kill, for the next attempt on the same inputs, code and settings."""
        settings = self._plan.settings.model_dump(exclude={"compute", "updates"})
        return self._scratch and self._scratch / digest([recorded_so_far(), package_version(), settings])

    def formed(self) -> list[Period]:
        """The periods that are formed in its months."""
        return self.ask_each(dates.formed)

    def ended(self) -> list[Period]:
        """The periods that end in its months."""
        return self.ask_each(dates.ended)

    def provide_periods(self, periods: Sequence[Period], *, with_ends: bool = False) -> None:
        """Make the table `periods`. Actual ends lie in the future at formation, so they must be asked for."""
        names = PERIODS.names if with_ends else PERIODS.names[:-1]
        self.provide("periods", pa.Table.from_pylist([vars(period) for period in periods], PERIODS).select(names))


def recorded_project(plan: Plan) -> ProjectFolder:
    """The project, with settings on which a build comes to depend as it reads them."""
    return replace(plan.project, settings=cast("Settings", _RecordedSection(plan, ())))


class _RecordedSection:
    """Stands in for the section at a path. [compute] changes no result, so it is not recorded."""

    def __init__(self, plan: Plan, path: tuple[Key, ...]) -> None:
        self._plan, self._path = plan, path

    def __getattr__(self, name: str) -> Any:
        value = getattr(_at(self._plan, self._path), name)
        if name == "compute":
            return value
        if ismethod(value):
            return lambda *arguments: self._read([name, *arguments])
        return self._read(name)

    def _read(self, key: Key) -> Any:
        value = ask(self._plan, setting, *self._path, key)
        return _RecordedSection(self._plan, (*self._path, key)) if value is Section else value


def _at(plan: Plan, path: Sequence[Key]) -> object:
    value: object = plan.settings
    for key in path:
        value = getattr(value, key) if isinstance(key, str) else getattr(value, key[0])(*key[1:])
    return value


def _setting_name(*path: Key) -> str:
    words = (word for key in path for word in ([key] if isinstance(key, str) else key))
    return ".".join(filter(None, (TABLE_OF_METHOD.get(word, word) for word in words)))


@fact(_setting_name)
def setting(plan: Plan, *path: Key) -> object:
    """Its value. Of a section only its presence counts, since each value that is read from it is a fact of its own."""
    value = _at(plan, path)
    return Section if isinstance(value, Section) else value
