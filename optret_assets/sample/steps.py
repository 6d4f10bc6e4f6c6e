"""The steps from quotes to positions and their returns."""

from datetime import date, timedelta

from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.months import months_between, shift
from optret_assets.plan import Plan, dates
from optret_assets.sample import borrowing, executions, filters, returns, splits, tables
from optret_assets.sources.fields import NOTICE_MONTHS
from optret_assets.sources.steps import EVENTS, KNOWN_DIVIDENDS, SCANNED

GROUP = "sample"


def _last_week(table: str) -> Input:
    def reach(plan: Plan, day: date) -> date:
        return day - timedelta(days=max(7, plan.settings.sample.volume_days))

    return dates.before_formation(table, 1, reach)


def _dividend_months(plan: Plan, month: str) -> list[str]:
    first = min(dates.formation_months(plan.ended_in(month)), default=month)
    return months_between(shift(first, -NOTICE_MONTHS), month)


UNDECLARED_SPLITS = Step(
    tables.UNDECLARED_SPLITS,
    GROUP,
    Axis.MONTHS,
    splits.undeclared_splits,
    inputs=(Input("quotes", (-1, 0)), Input("stocks", (-1, 0)), KNOWN_DIVIDENDS, EVENTS),
    suites=(splits.SPLITS_SHOW_IN_PRICES, splits.SPLITS_ARE_DECLARED),
)

FILTER_VERDICTS = Step(
    tables.FILTER_VERDICTS,
    GROUP,
    Axis.MONTHS,
    filters.apply_filters,
    inputs=(_last_week("quotes"), _last_week("stocks"), KNOWN_DIVIDENDS),
    dating=dates.BY_FORMATION,
)

POSITIONS = Step(
    tables.POSITIONS,
    GROUP,
    Axis.MONTHS,
    filters.select_positions,
    inputs=(Input("filter_verdicts"),),
    suites=(filters.OBEYS_FILTERS,),
    dating=dates.BY_FORMATION,
)

PAID_WHILE_HELD = Input("dividends", (-NOTICE_MONTHS - 1, 0), _dividend_months)

LEDGER = Step(
    tables.LEDGER,
    GROUP,
    Axis.MONTHS,
    returns.daily_ledger,
    inputs=(
        dates.at_formation("positions"),
        *map(dates.while_held, ("quotes", "stocks", "rates", "undeclared_splits")),
        PAID_WHILE_HELD,
    ),
    dating=dates.BY_END,
)

BORROW_FEES = Step(
    tables.BORROW_FEES,
    GROUP,
    Axis.MONTHS,
    borrowing.borrow_fees,
    inputs=(SCANNED, EVENTS, Input("stocks"), Input("option_activity", (-1, 0))),
)

EXECUTED = (Input("ledger"), dates.at_formation("filter_verdicts"), dates.while_held("borrow_fees"))

LATE_RETURNS = Step(tables.LATE_RETURNS, GROUP, Axis.MONTHS, executions.late_returns, EXECUTED, dating=dates.BY_END)

OPTION_RETURNS = Step(
    tables.OPTION_RETURNS,
    GROUP,
    Axis.MONTHS,
    returns.hedged_returns,
    inputs=(Input("ledger"), dates.at_formation("positions"), PAID_WHILE_HELD),
    dating=dates.BY_END,
)
