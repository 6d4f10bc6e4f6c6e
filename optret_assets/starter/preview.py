"""The filter funnel of a formation date, before anything is built.

The real steps run in a scratch project, which has only the days that the filters read and the quotes of some stocks.
"""

import tempfile
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.builder import Builder
from optret_assets.lake.code import read_sql
from optret_assets.lake.database import connect, read_parquet
from optret_assets.lake.pipeline import Pipeline
from optret_assets.lake.store import Lake
from optret_assets.months import month_of, months_between
from optret_assets.plan import Plan
from optret_assets.plan.manifest import Entry
from optret_assets.plan.task import Task
from optret_assets.report.exhibits import Sheet
from optret_assets.report.formats import count
from optret_assets.sample.filters import conditions, funnel
from optret_assets.sample.shortfall import explain_drops
from optret_assets.sample.tables import FILTER_VERDICTS
from optret_assets.settings.sample import Study
from optret_assets.sources.batches import finish, write_by_month
from optret_assets.sources.fields import CRSP, QUOTES, STOCKS, Source
from optret_assets.sources.raw import scanned_rows
from optret_assets.starter.defaults import under
from optret_assets.steps import pipeline

MOST_ROWS = 60_000  # of quotes, whose Greeks take most of the time
FEWEST_STOCKS = 5
CUT = (QUOTES, STOCKS, CRSP)  # the sources whose days decide which months are built


@dataclass(frozen=True)
class Preview:
    """`problem` is why no contract is left, or why the filters were not reached."""

    sheet: Sheet | None
    problem: OptretError | None = None


def preview(plan: Plan) -> Preview:
    """Of the middle formation date. If that leaves no contract, the last and the first are tried too."""
    if not plan.periods:
        plan = under(plan, Study(horizon="week"))
    days = [period.formation_date for period in plan.periods]
    if not days:
        return Preview(None)
    middle = days[len(days) // 2]
    try:
        for day in dict.fromkeys([middle, days[-1], days[0]]):
            if not (found := _preview_of(plan, day, is_checked=False)).problem:
                return found
        # The suites take seconds to load. They are worth that now, since a wrong unit also empties the sample.
        return _preview_of(plan, middle, is_checked=True)
    except OptretError as error:
        return Preview(None, error)


def _preview_of(plan: Plan, day: date, is_checked: bool) -> Preview:
    rules = plan.settings.sample
    with (
        tempfile.TemporaryDirectory() as folder,
        connect(plan.settings.compute.machine.alone(), plan.project.lake) as db,
    ):
        small = _small_plan(db, plan, day, Path(folder))
        _build(small, is_checked)
        verdicts = read_parquet(db, [Lake(small.project.lake).path(FILTER_VERDICTS.name, month_of(day))])
        verdicts.filter(f"formation_date = '{day}'").create_view(FILTER_VERDICTS.name)
        steps: pd.DataFrame = funnel(db)
        [(chosen, stocks)] = db.sql("select count_if(is_chosen), count(*) from previewed_stocks").fetchall()
        place = f"on {day}" if chosen == stocks else f"on {day}, for {chosen:,} of the {stocks:,} stocks"
        rows = steps.assign(condition=steps["filter"].map(conditions(rules, plan.has_trade_prices)).fillna(""))
        labels = {"dropped": ("First to drop", count), "left": ("Left", count)}
        sheet = Sheet(f"What the filters drop {place}", rows, labels=labels)
        if steps["left"].iloc[-1] or not (drops := explain_drops(db, plan)):
            return Preview(sheet)
        return Preview(sheet, OptretError(f"No contract passes the filters {place}. {drops.cause}", drops.remedy))


def _build(plan: Plan, is_checked: bool) -> None:
    needed = pipeline(plan.project).leading_to([FILTER_VERDICTS.name])
    steps = needed if is_checked else Pipeline([replace(step, suites=()) for step in needed], Task)
    builder = Builder(plan, steps)
    for node in steps.nodes(plan):
        builder.build(node)


def _small_plan(db: DuckDBPyConnection, plan: Plan, day: date, folder: Path) -> Plan:
    """It also has the data's next day, without which a formation date that came early would not count."""
    first = day - timedelta(days=max(7, plan.settings.sample.volume_days))
    is_early = any(period.is_early for period in plan.periods if period.formation_date == day)
    last = min(later for later in plan.data_days if later > day) if is_early else day
    project, cut = replace(plan.project, folder=folder), {source.name for source in CUT}
    # The other sources are read where they lie: a batch with an absolute path is found from any lake.
    entries = [replace(e, batch=str(e.folder(plan.project.lake))) for e in plan.manifest.entries if e.source not in cut]
    for source in CUT:
        entries += _copied(db, plan, source, (first, day, last), project.lake)
    small = Plan(project, replace(plan.manifest, entries=entries))
    return under(small, plan.settings.study.model_copy(update={"complete_through": last}))


def _copied(
    db: DuckDBPyConnection, plan: Plan, source: Source, days: tuple[date, date, date], lake: Path
) -> list[Entry]:
    first, day, last = days
    months = months_between(month_of(first), month_of(last))
    holding = [(entry, month) for month in months for entry in plan.manifest.holding(source.name, month)]
    rows = scanned_rows(db, plan.project.lake, source, holding).filter(f"known_date between '{first}' and '{last}'")
    if source is QUOTES:
        rows = _of_some_stocks(db, rows, day)
    rows.select("* exclude (known_date)").create_view("copied")
    folder = lake / "raw" / source.name
    folder.mkdir(parents=True)
    write_by_month(db, source, "from copied", folder)
    return finish(db, source, folder, list({e.file: replace(e, batch=source.name) for e, _ in holding}.values()))


def _of_some_stocks(db: DuckDBPyConnection, quotes: DuckDBPyRelation, day: date) -> DuckDBPyRelation:
    quotes.create_view("recent_quotes")
    limits = {"last_day": day, "most_rows": MOST_ROWS, "top": FEWEST_STOCKS}
    db.sql(read_sql("starter/previewed_stocks"), params=limits).to_table("previewed_stocks")
    return quotes.join(db.table("previewed_stocks").filter("is_chosen"), "underlying", how="semi")
