"""The steps from quotes to positions and their returns."""

from datetime import date, timedelta

from optret_assets.lake.step import Input, Step
from optret_assets.months import months_between, shift
from optret_assets.plan import Axis, Plan
from optret_assets.sample import dates, filters, returns, splits, tables
from optret_assets.sources.fields import NOTICE_MONTHS
from optret_assets.sources.steps import EVENTS, KNOWN_DIVIDENDS

GROUP = "sample"
CODE = ("sample", "macros")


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
    CODE,
    inputs=(Input("quotes", (-1, 0)), Input("stocks", (-1, 0)), KNOWN_DIVIDENDS, EVENTS),
    suites=(splits.SPLITS_SHOW_IN_PRICES, splits.SPLITS_ARE_DECLARED),
)

FILTER_VERDICTS = Step(
    tables.FILTER_VERDICTS,
    GROUP,
    Axis.MONTHS,
    filters.apply_filters,
    CODE,
    inputs=(_last_week("quotes"), _last_week("stocks"), KNOWN_DIVIDENDS),
    uses=lambda plan, month: {**dates.formation_dates(plan, month), "[sample]": plan.settings.sample.thresholds},
)

POSITIONS = Step(
    tables.POSITIONS,
    GROUP,
    Axis.MONTHS,
    filters.select_positions,
    CODE,
    inputs=(Input("filter_verdicts"),),
    suites=(filters.OBEYS_FILTERS,),
)

OPTION_RETURNS = Step(
    tables.OPTION_RETURNS,
    GROUP,
    Axis.MONTHS,
    returns.hedged_returns,
    CODE,
    inputs=(
        dates.at_formation("positions"),
        *map(dates.while_held, ("quotes", "stocks", "rates", "undeclared_splits")),
        Input("dividends", (-NOTICE_MONTHS - 1, 0), _dividend_months),
    ),
    uses=lambda plan, month: {
        **dates.holding_periods(plan, month),
        "[sample]": [plan.settings.sample.missing_exit, plan.settings.sample.dividends],
    },
)
