"""Refusing sources whose dates cannot be right: a mistyped year, or monthly rows where daily ones are needed.

The manifest has each file's number of rows on each day, so no rows are read unless some dates stand apart.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import Any

from optret_assets.errors import OptretError, name_some
from optret_assets.lake.database import connect
from optret_assets.market.calendar import Calendar
from optret_assets.months import month_of
from optret_assets.plan import Plan
from optret_assets.plan.manifest import Entry, rows_by_day
from optret_assets.sources.corrections import CORRECTIONS_FILE
from optret_assets.sources.fields import CRSP, FACTORS, QUOTES, STOCKS, Source
from optret_assets.sources.raw import scanned_rows

# Calendar days from one row to the next, with room for holidays.
SPACINGS = {"weekly": range(6, 9), "monthly": range(26, 36), "quarterly": range(86, 97), "yearly": range(360, 372)}
REGULAR_SHARE = 0.6
# A stretch is a run of dates with no long gap. In the future a shorter gap starts a new one.
LONG_GAP, FUTURE_GAP = timedelta(days=45), timedelta(days=7)
FEW = 3  # days, or rows
MANY_TIMES = 5
FAR_EXPIRY = timedelta(days=300)  # a real chain has a contract that expires sooner


def require_sound_dates(plan: Plan) -> None:
    """Raise for the first fault."""
    days = {source.name: sorted(plan.manifest.days(source.name)) for source in (QUOTES, STOCKS, CRSP, FACTORS)}
    for source in (QUOTES, STOCKS, CRSP):
        _refuse_strays(plan, source, days[source.name])
    _refuse_closed_days(days[QUOTES.name], plan.calendar)
    for source in (STOCKS, CRSP, FACTORS):
        _refuse_sparse_files(plan.manifest.of(source.name), days[source.name], days[QUOTES.name])


def _refuse_closed_days(quoted: list[date], calendar: Calendar) -> None:
    if quoted and set(quoted).isdisjoint(calendar.days):
        raise OptretError(
            f"No trading day has option quotes: the exchange was closed on {name_some([str(day) for day in quoted])}.",
            "Quotes that were saved on a weekend or a holiday are those of the trading day before. Give them its "
            "date, in the files' names or in their column of dates.",
        )


def _refuse_sparse_files(entries: list[Entry], days: list[date], quoted: list[date]) -> None:
    """Two dates tell little of one file among others. Files of one date each are judged together."""
    groups = [([entry], own) for entry in entries if len(own := sorted(_rows_by_day([entry]))) > 2]
    quote_gap = median(_gaps(quoted) or [1])
    for files, dates in [*groups, (entries, days)]:
        gaps = _gaps(dates)
        for name, spacing in SPACINGS.items():
            # Prices need be no more frequent than the quotes that they go with.
            if sum(gap in spacing for gap in gaps) > REGULAR_SHARE * len(gaps) and quote_gap < spacing.start:
                raise OptretError(
                    f"The rows of {name_some([entry.file for entry in files])} are {name}, and "
                    f"[sources.{files[0].source}] needs daily ones. They are dated "
                    f"{name_some([str(day) for day in dates])}.",
                    f"Export daily rows, and name those in `files` in place of the {name} ones.",
                )


def _gaps(days: list[date]) -> list[int]:
    return [(later - day).days for day, later in pairwise(days)]


def _rows_by_day(entries: Iterable[Entry]) -> Counter[date]:
    return rows_by_day(month for entry in entries for month in entry.months.values())


def _stretches(days: list[date], latest: date) -> list[list[date]]:
    stretches = [days[:1]]
    for previous, day in pairwise(days):
        if day - previous > (FUTURE_GAP if day > latest else LONG_GAP):
            stretches.append([])
        stretches[-1].append(day)
    return stretches


def _refuse_strays(plan: Plan, source: Source, days: list[date]) -> None:
    """A long gap alone is no fault: the stretch beyond it must also be implausible."""
    latest = date.today() + timedelta(days=1)  # somewhere it is tomorrow already
    stretches = _stretches(days, latest)
    if len(stretches) == 1:
        return
    rows = _rows_by_day(plan.manifest.of(source.name))
    sizes = [sum(rows[day] for day in stretch) for stretch in stretches]
    main = stretches[sizes.index(max(sizes))]
    for stretch, size in zip(stretches, sizes, strict=True):
        is_future = main[0] <= latest < stretch[0]
        is_small = len(stretch) <= FEW and MANY_TIMES * size <= max(sizes)
        if is_future or (
            is_small
            and (size <= FEW or _is_fragment(plan, source, stretch) or _misfits_expiries(plan, source, stretch))
        ):
            raise _stray(plan, source, stretch, size, main, is_future)


def _holding(plan: Plan, source: Source, stretch: list[date]) -> list[tuple[Entry, str]]:
    """The files that have rows on those days, each with the month."""
    found = {
        (entry.file, month_of(day)): entry
        for day in stretch
        for entry in plan.manifest.holding(source.name, month_of(day))
        if day.isoformat() in entry.months[month_of(day)].rows_by_day
    }
    return [(entry, month) for (_, month), entry in found.items()]


def _is_fragment(plan: Plan, source: Source, stretch: list[date]) -> bool:
    """Whether its rows are a small part of a usual day in their own files."""
    rows = _rows_by_day({entry.file: entry for entry, _ in _holding(plan, source, stretch)}.values())
    others = [count for day, count in rows.items() if day not in stretch]
    return MANY_TIMES * max(rows[day] for day in stretch) <= median(others or [0])


def _misfits_expiries(plan: Plan, source: Source, stretch: list[date]) -> bool:
    """Whether every contract quoted on those days had expired, or was far from it."""
    return source is QUOTES and not _first_row(plan, source, stretch, f"expiry - date between 0 and {FAR_EXPIRY.days}")


def _first_row(plan: Plan, source: Source, stretch: list[date], condition: str = "true") -> dict[str, Any]:
    """Its file, and the fields that tell it from others. Empty if no row meets the condition."""
    names = {QUOTES.name: "underlying, expiry, is_call, strike", STOCKS.name: "underlying", CRSP.name: "permno"}
    with connect(plan.settings.compute.machine.alone(), plan.project.lake) as db:
        rows = scanned_rows(db, plan.project.lake, source, _holding(plan, source, stretch))
        rows = rows.filter(f"known_date between '{stretch[0]}' and '{stretch[-1]}' and {condition}")
        first = rows.select(f"{source.dated_by}, {names[source.name]}, file").order("all").limit(1)
        return next(iter(first.to_arrow_table().to_pylist()), {})


def _stray(
    plan: Plan, source: Source, stretch: list[date], size: int, main: list[date], is_future: bool
) -> OptretError:
    row = _first_row(plan, source, stretch)
    file, day = row.pop("file"), row.pop(source.dated_by)
    fields = ", ".join(f"{name} {value}" for name, value in row.items())
    others = f" {size - 1:,} more are dated on or near that day." if size > 1 else ""
    return OptretError(
        f"{file} has a row dated {day} ({fields}), which is {'in the future and ' if is_future else ''}far from the "
        f"rest of [sources.{source.name}], {main[0]} to {main[-1]}.{others}",
        f"Mend the date in the file, or add these three lines to {CORRECTIONS_FILE}:\n"
        f"[[{source.name}]]\nwhere = {{ {source.dated_by} = {day} }}\nremove = true\n"
        f"To keep the row, write set = {{ {source.dated_by} = YYYY-MM-DD }} with its right date as the third line.",
    )
