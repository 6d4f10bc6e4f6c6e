"""What a project's settings and data imply: its partitions, holding periods and yearly splits."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from optret_assets.errors import OptretError
from optret_assets.lake.basis import digest
from optret_assets.lake.machine import Machine
from optret_assets.lake.partitions import WHOLE, Axis, OwnYears, Partitioning
from optret_assets.lake.store import Lake
from optret_assets.market.calendar import Calendar
from optret_assets.months import first_day, last_day, month_of, months_between, shift
from optret_assets.plan.arrival import Arrival, arrival
from optret_assets.plan.manifest import Manifest
from optret_assets.plan.periods import Period, holding_periods
from optret_assets.project import ProjectFolder
from optret_assets.settings.file import Settings

# The longest look-backs of any characteristic. Data this far before `start` is used.
LOOK_BACK_MONTHS = 50
OPTION_LOOK_BACK_MONTHS = 13


@dataclass(frozen=True)
class Split:
    """The periods from which one year's models learn."""

    train: list[Period]
    validation: list[Period]


@dataclass(frozen=True)
class Plan:
    """A project as of one scan of its sources."""

    project: ProjectFolder
    manifest: Manifest

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def lake(self) -> Lake:
        return Lake(self.project.lake)

    @property
    def machine(self) -> Machine:
        return self.settings.compute.machine

    def require(self, axis: Partitioning) -> None:
        """Raise if no partition on that axis can be built."""
        if isinstance(axis, OwnYears):
            if obstacle := axis.obstacle():
                raise obstacle
        elif axis not in (Axis.OVERALL, Axis.MONTHS):
            self.first_test_month  # noqa: B018

    def partitions(self, axis: Partitioning) -> list[str]:
        return axis.keys() if isinstance(axis, OwnYears) else self._partitions[axis]

    @cached_property
    def calendar(self) -> Calendar:
        market = self.settings.market
        return Calendar(market.calendar).as_traded(self._quoted_days, market.extra_sessions)

    @cached_property
    def _quoted_days(self) -> set[date]:
        return self.manifest.days("quotes")

    @cached_property
    def data_days(self) -> set[date]:
        """The trading days that have both quotes and stock prices, unless they are still arriving."""
        return self._days_with_rows - set(self.arrival.pending)

    @cached_property
    def arrival(self) -> Arrival:
        complete_through = self.settings.study.complete_through
        return arrival(self.manifest, self.calendar, self.stock_source, self._days_with_rows, complete_through)

    @cached_property
    def _days_with_rows(self) -> set[date]:
        return self._quoted_days & self.manifest.days(self.stock_source) & set(self.calendar.days)

    @property
    def stock_source(self) -> str:
        return "stocks" if self.settings.sources.stocks else "quotes"

    @property
    def has_trade_prices(self) -> bool:
        """Whether any quotes are the prices of trades, with no bid and ask."""
        return any("price" in entry.filled for entry in self.manifest.of("quotes"))

    @property
    def has_dividends(self) -> bool:
        stocks = self.manifest.of("stocks")
        return self.settings.sources.dividends is not None or any("dividend" in entry.filled for entry in stocks)

    @cached_property
    def span(self) -> tuple[str, str]:
        """The study's first and last month: those of the data, narrowed by `start` and `end`."""
        study = self.settings.study
        if not self.data_days:
            # Before the first scan. Dagster still needs a partition to load the definitions.
            last = study.end or month_of(date.today())
            return min(study.start or last, last), last
        first, last = month_of(min(self.data_days)), month_of(max(self.data_days))
        if (study.start or first) > last or (study.end or last) < first:
            raise OptretError(
                f"The data runs from {first} to {last}, outside the study's start and end.",
                "Change or remove `start` and `end` under [study].",
            )
        return max(study.start or first, first), min(study.end or last, last)

    @cached_property
    def incomplete_month(self) -> str | None:
        """The study's last month, if the data ends inside it."""
        month = self.span[1]
        close = self.calendar.scheduled.last_trading_day(last_day(month))
        return month if self.data_days and max(self.data_days) < close else None

    @cached_property
    def state(self) -> str:
        """A hash of the source files as they were scanned, and of the settings that bear on results."""
        stamps = [entry.stamp for entry in self.manifest.entries]
        return digest([stamps, self.settings.model_dump(exclude={"compute", "updates", "studies"})])

    def studied_days(self, month: str) -> list[date]:
        """The month's data days; none if it lies before the study and only serves look-backs."""
        days = self.calendar.between(first_day(month), last_day(month))
        return [day for day in days if day in self.data_days and month >= self.span[0]]

    def needs_options(self, month: str) -> bool:
        """Whether any look-back reaches the month's option quotes. Those on stocks reach further."""
        return month >= shift(self.span[0], -OPTION_LOOK_BACK_MONTHS)

    @cached_property
    def periods(self) -> list[Period]:
        first, last = first_day(self.span[0]), last_day(self.span[1])
        return holding_periods(self.calendar, self.settings.study.horizon, self.data_days, first, last)

    def formed_in(self, month: str) -> list[Period]:
        return self._by_month[0].get(month, [])

    def ended_in(self, month: str) -> list[Period]:
        return self._by_month[1].get(month, [])

    @cached_property
    def first_test_month(self) -> str:
        """The first month whose returns are forecast. Raises if the history is too short to have one."""
        study = self.settings.study
        needed = study.min_train_periods + study.validation_periods
        need = (
            f"the first model needs {needed} (min_train_periods = {study.min_train_periods}, "
            f"validation_periods = {study.validation_periods})"
        )
        ends = [max(period.end_date, period.due_date) for period in self.periods if period.end_date]
        earliest = shift(month_of(ends[needed - 1]), 1) if len(ends) >= needed else None
        latest = month_of(self.periods[-1].due_date) if self.periods else ""
        if earliest is None or earliest > latest:
            usable = sum(month_of(end) < latest for end in ends)
            weekly = ', set horizon = "week"' if study.horizon == "month" else ""
            raise OptretError(
                f"Too little history: {usable} {study.horizon}ly holding periods end before the month of the "
                f"newest forecast, and {need}.",
                f"Add data{weekly}, or lower those two settings under [study]. "
                "`optret run --select option_returns` builds the returns without a model.",
            )
        chosen = study.first_test_month or earliest
        remedy = f"Set it between {earliest} and {latest} under [study], or remove it."
        if chosen < earliest:
            usable = sum(month_of(end) < chosen for end in ends)
            raise OptretError(
                f"Too little history: {usable} holding periods end before first_test_month = {chosen}, and {need}.",
                remedy,
            )
        if chosen > latest:
            raise OptretError(f"first_test_month = {chosen} lies after the data's newest holding period.", remedy)
        return chosen

    def tested(self, periods: list[Period]) -> list[Period]:
        """Those of `periods` that are forecast, each by the models of its due date's year."""
        start = first_day(self.first_test_month)
        return [period for period in periods if period.due_date >= start]

    def split(self, year: int) -> Split:
        """Year Y learns from the periods that ended before Y, or before a `first_test_month` inside Y."""
        cutoff = max(date(year, 1, 1), first_day(self.first_test_month))
        known = [period for period in self.periods if period.ended_before(cutoff)]
        held_out = self.settings.study.validation_periods
        return Split(known[:-held_out], known[-held_out:])

    @cached_property
    def learned(self) -> list[Period]:
        """The periods from which any model learns."""
        split = self.split(self.periods[-1].due_date.year if self.periods else 1)
        return split.train + split.validation

    @cached_property
    def _by_month(self) -> tuple[dict[str, list[Period]], dict[str, list[Period]]]:
        formed: dict[str, list[Period]] = {}
        ended: dict[str, list[Period]] = {}
        for period in self.periods:
            formed.setdefault(month_of(period.formation_date), []).append(period)
            if period.end_date:
                ended.setdefault(month_of(period.end_date), []).append(period)
        return formed, ended

    @cached_property
    def _partitions(self) -> dict[Axis, list[str]]:
        first, last = self.span
        oldest = min({first}.union(*map(self.manifest.months, ("quotes", "stocks", "crsp"))))
        months = months_between(max(oldest, shift(first, -LOOK_BACK_MONTHS)), last)
        try:
            tested = self.tested(self.periods)
        except OptretError:
            # Nothing can be forecast, as each of these partitions will say. What was built stays in view.
            test_months = months
            years = test_years = _years(int(months[0][:4]), int(shift(last, 1)[:4]))
        else:
            test_months = months_between(month_of(tested[0].formation_date), last)
            test_years = _years(tested[0].due_date.year, tested[-1].due_date.year)
            ends = [period.end_date.year for period in self.learned if period.end_date]
            years = _years(ends[0], ends[-1])
        return {
            Axis.OVERALL: [WHOLE],
            Axis.MONTHS: months,
            Axis.TEST_MONTHS: test_months,
            Axis.YEARS: years,
            Axis.TEST_YEARS: test_years,
        }


def _years(first: int, last: int) -> list[str]:
    return [str(year) for year in range(first, last + 1)]
