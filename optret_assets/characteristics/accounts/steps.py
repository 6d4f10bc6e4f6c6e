"""The steps that compute characteristics from accounts."""

from datetime import date, timedelta

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.accounts import annual, quarterly
from optret_assets.characteristics.accounts.reporting import (
    ANNUAL_LAGS,
    provide_span,
    quarterly_lags,
    reporting_lags,
    usable_span,
)
from optret_assets.characteristics.accounts.summaries import ANNUAL_RATIOS, QUARTERLY_RATIOS
from optret_assets.characteristics.family import PER_STOCK, Family, code_of
from optret_assets.characteristics.stocks.workspace import load_macros, store
from optret_assets.characteristics.windows import provide_windows, window
from optret_assets.lake.step import Input, Step
from optret_assets.lake.task import Task
from optret_assets.plan import Plan
from optret_assets.sample.dates import before_formation

RISK_MONTHS = 12
USUAL_VOLUME_REACH = timedelta(days=44)  # 30 weekdays before an announcement, which may fall on a Sunday
LONGEST_REACH_MONTHS = 19  # with the longest quarterly lag that the settings allow


def _sql(*names: str) -> list[str]:
    return [f"characteristics/accounts/{name}" for name in names]


def _first_price_needed(plan: Plan, formation_date: date) -> date:
    earliest_announcement = usable_span(plan, formation_date, quarterly_lags(plan))[0]
    risk_start = window(plan.settings.study.horizon, formation_date, RISK_MONTHS - 1)[0]
    return min(earliest_announcement - USUAL_VOLUME_REACH, risk_start)


def _build(task: Task) -> DuckDBPyRelation:
    if not task.plan.formed_in(task.partition):
        return task.db.sql(FAMILY.step.table.empty)
    load_macros(task)
    provide_windows(task, RISK_MONTHS)
    provide_span(task, "annual_spans", ANNUAL_LAGS)
    provide_span(task, "quarterly_spans", quarterly_lags(task.plan))
    store(task, "characteristics/stocks/held", *_sql("usable_annual", "usable_quarterly"))
    store(task, *_sql("industry_adjusted", "growth_scores", "announcements", "default_risk"))
    return task.sql("characteristics/accounts/accounting_characteristics")


SUMMARIES: tuple[Step, ...] = (ANNUAL_RATIOS, QUARTERLY_RATIOS)

FAMILY = Family(
    "accounting_characteristics",
    "What the accounts of each stock that has a position show, in Compustat's item names. The annual record is "
    "the latest that ended 6 to 18 months before formation. The quarterly one is the latest that ended 5 to 9 "
    "months before (`quarterly_lag_months` moves both) and was announced by the previous weekday. A change or a "
    "growth rate is over one year or one quarter, and is null without that record, as are indicators and scores "
    "that need it. Market value is csho times prcc_f, and average assets the mean of at and the previous at. "
    "An industry is all companies whose usable annual record has the same two-digit SIC.",
    PER_STOCK,
    (*annual.OWN, *annual.WITHIN_INDUSTRY, *quarterly.OWN, *quarterly.COMBINED),
    _build,
    code_of("characteristics/accounts", "characteristics/stocks"),
    inputs=(
        Input("positions"),
        Input("stocks"),
        Input("annual_ratios"),
        Input("quarterly_ratios"),
        Input("stock_characteristics"),
        before_formation("stock_history", LONGEST_REACH_MONTHS, _first_price_needed),
    ),
    uses=reporting_lags,
)
FAMILIES = (FAMILY,)
