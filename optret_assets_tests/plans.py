"""Plans with no files behind them."""

from pathlib import Path

from optret_assets.market.calendar import NYSE
from optret_assets.months import month_of
from optret_assets.plan import Plan
from optret_assets.plan.manifest import Entry, Manifest, Slice
from optret_assets.project import ProjectFolder
from optret_assets.settings.file import NO_PROJECT
from optret_assets.settings.sample import Study


def plan_for(first, last, without=(), **study):
    """A plan for data on every trading day of a span."""
    months = {}
    for day in set(NYSE.between(first, last)) - set(without):
        months.setdefault(month_of(day), Slice(0, {})).rows_by_day[day.isoformat()] = 1
    settings = NO_PROJECT.model_copy(update={"study": Study(**study)})
    return Plan(ProjectFolder(Path("nowhere"), settings), Manifest([Entry("quotes", "x", "", "", "", months)]))
