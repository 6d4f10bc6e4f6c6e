"""The steps that compute characteristics from accounts."""

from datetime import date, timedelta

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.accounts import annual, quarterly
from optret_assets.characteristics.accounts.reporting import (
    ANNUAL_LAGS,
    provide_span,
    quarterly_lags,
    usable_span,
)
from optret_assets.characteristics.accounts.summaries import ANNUAL_RATIOS, QUARTERLY_RATIOS, SQL
from optret_assets.characteristics.family import PER_STOCK, Family
from optret_assets.characteristics.windows import provide_windows, window
from optret_assets.lake.step import Input, Step
from optret_assets.plan import Plan
from optret_assets.plan.dates import before_formation
from optret_assets.plan.task import Task

RISK_MONTHS = 12
USUAL_VOLUME_REACH = timedelta(days=44)  # 30 weekdays before an announcement, which may fall on a Sunday
LONGEST_REACH_MONTHS = 19  # with the longest quarterly lag that the settings allow


def _first_price_needed(plan: Plan, formation_date: date) -> date:
    earliest_announcement = usable_span(plan.settings, formation_date, quarterly_lags(plan.settings))[0]
    risk_start = window(plan.calendar, plan.settings.study.horizon, formation_date, RISK_MONTHS - 1)[0]
    return min(earliest_announcement - USUAL_VOLUME_REACH, risk_start)


def _build(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    if not task.formed():
        return task.db.sql(FAMILY.step.table.empty)
    provide_windows(task, RISK_MONTHS)
    provide_span(task, "annual_spans", ANNUAL_LAGS)
    provide_span(task, "quarterly_spans", quarterly_lags(task.settings))
    task.define("characteristics/held_stocks")
    task.store("characteristics/stocks/held", "usable_annual", "usable_quarterly")
    task.store("industry_adjusted", "growth_scores", "announcements", "default_risk")
    return task.sql("accounting_characteristics")


SUMMARIES: tuple[Step, ...] = (ANNUAL_RATIOS, QUARTERLY_RATIOS)

FAMILY = Family(
    "accounting_characteristics",
    "What the accounts of each stock that has a position show.",
    PER_STOCK,
    (*annual.OWN, *annual.WITHIN_INDUSTRY, *quarterly.OWN, *quarterly.COMBINED),
    _build,
    inputs=(
        Input("positions"),
        Input("stocks"),
        Input("annual_ratios"),
        Input("quarterly_ratios"),
        Input("stock_characteristics"),
        before_formation("stock_history", LONGEST_REACH_MONTHS, _first_price_needed),
    ),
)
FAMILIES = (FAMILY,)
