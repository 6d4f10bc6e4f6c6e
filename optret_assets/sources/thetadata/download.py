"""The pull: bring the project's `thetadata` folder up to date with the terminal."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from optret_assets.errors import OptretError
from optret_assets.lake.database import connect
from optret_assets.market.calendar import NYSE
from optret_assets.months import last_day, month_of
from optret_assets.project import ProjectFolder
from optret_assets.sources.downloading import Notify, Outcome, Progress, Summary
from optret_assets.sources.downloading.folder import SourceFolder
from optret_assets.sources.downloading.locking import exclusive_folder
from optret_assets.sources.thetadata.endpoints import QUOTES, STOCKS
from optret_assets.sources.thetadata.fetching import Fetcher
from optret_assets.sources.thetadata.findings import Findings
from optret_assets.sources.thetadata.history import History
from optret_assets.sources.thetadata.parts import Part, newest_day, stored_parts
from optret_assets.sources.thetadata.terminal import RefusedError, Terminal

ENDPOINTS = {"stocks": STOCKS, "quotes": QUOTES}
PATIENCE = timedelta(days=7)  # for a report that is late


def today_in_new_york() -> date:
    """The day by which ThetaData dates its reports."""
    return datetime.now(ZoneInfo("America/New_York")).date()


def pull(project: ProjectFolder, again: Collection[str], notify: Notify, on_progress: Progress) -> Summary:
    """Fetch the days that are missing, and the months `again`."""
    settings, own, today = project.settings, project.settings.thetadata, today_in_new_york()
    assert own
    # The terminal refuses a whole chain of the current day, even after its report at 17:15.
    newest = NYSE.last_trading_day(today - timedelta(days=1))
    months = _days_by_month(own.start, min(newest, last_day(settings.study.end or month_of(newest))), again)
    with (
        exclusive_folder(project, "thetadata", notify) as folder,
        Terminal(own, notify) as terminal,
        connect(settings.compute.machine.alone(), folder) as db,
    ):
        sources = {name: SourceFolder(folder / name) for name in ENDPOINTS if name in settings.pulled_sources}
        # A month at a time, oldest first, so that an interrupted pull leaves no gap behind its newest rows.
        parts = [(name, Part(sources[name], m, ticker)) for m in months for ticker in own.tickers for name in sources]
        for files in sources.values():
            files.remove_scraps()
        for _, part in parts:
            if part.month in again:  # all at once, so that a plain pull finishes the job if this one is interrupted
                part.mark_done([])
        reached = min(filter(None, map(newest_day, sources.values())), default=None)
        fetcher = Fetcher(History(terminal, newest), db, Findings(), own.open_interest, today - PATIENCE, reached)
        try:
            fetched = _fetch_due(fetcher, parts, months, on_progress)
        except BaseException:
            for notice in fetcher.findings.about_days({}):
                notify(notice)
            raise
        without_rows = {ENDPOINTS[name]: _without_rows(files, own.tickers) for name, files in sources.items()}
        for notice in fetcher.findings.notices(fetcher.history.limits, without_rows):
            notify(notice)
        ends = [newest_day(files) for files in sources.values()]
    if len(fetcher.findings.refused) == len(own.tickers) or None in ends:
        raise OptretError("No ticker could be pulled.", "Check `tickers` and `start` under [thetadata].")
    limit = fetcher.history.limits.get(QUOTES)
    span = f"{limit.first if limit else own.start} to {min(filter(None, ends))}"
    return Summary(span, {name: fetched.get(name, {}) for name in sources})


def _fetch_due(
    fetcher: Fetcher, parts: list[tuple[str, Part]], months: dict[str, list[date]], on_progress: Progress
) -> dict[str, dict[str, Outcome]]:
    """Each part comes with the name of its source. A ticker that the terminal refuses holds up no other."""
    due = [(source, part) for source, part in parts if not part.done().issuperset(months[part.month])]
    fetched: dict[str, dict[str, Outcome]] = defaultdict(dict)
    refused = fetcher.findings.refused
    for number, (source, part) in enumerate(due):
        on_progress("files", number, len(due))
        if part.ticker not in refused:
            try:
                fetched[source][part.name] = fetcher.update(ENDPOINTS[source], part, months[part.month])
            except RefusedError as error:
                refused[part.ticker] = str(error)
        _require_plan(fetcher.history, source)
        on_progress("files", number + 1, len(due))
    return fetched


def _without_rows(files: SourceFolder, tickers: list[str]) -> list[str]:
    stored = {part.ticker for part in stored_parts(files)}
    return [ticker for ticker in tickers if ticker not in stored]


def _days_by_month(first: date, last: date, again: Collection[str]) -> dict[str, list[date]]:
    months = {month: list(days) for month, days in groupby(NYSE.between(first, last), month_of)}
    if not months:
        raise OptretError(
            f"There is no trading day from start = {first} to {last}, the last day to pull.",
            "Set an earlier `start` under [thetadata], or a later `end` under [study].",
        )
    if again and not months.keys() & again:
        raise OptretError(
            f"No month to fetch again is part of the pull, which covers {first} to {last}.", "Name other months."
        )
    return months


def _require_plan(history: History, source: str) -> None:
    limit = history.limits.get(ENDPOINTS[source])
    if limit and not limit.first:
        raise OptretError(
            f"The plan has no {ENDPOINTS[source].subject}: the terminal answered {limit.words}.",
            f"Check the plan that the terminal shows as it starts, or name files of your own under [sources.{source}].",
        )
