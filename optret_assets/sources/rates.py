"""Staging interest rates and factor returns."""

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError, name_some
from optret_assets.lake.basis import fact
from optret_assets.months import shift
from optret_assets.plan import Plan
from optret_assets.plan.dates import studied_days
from optret_assets.plan.task import Task
from optret_assets.settings.feeds import pulled_files
from optret_assets.sources import facts, fields
from optret_assets.sources.layouts.markets import FRENCH_DAILY, ZEROCD
from optret_assets.sources.raw import distinct_rows, provide_raw, provide_trading_days
from optret_assets.sources.tables import LONGEST_RATE_DAYS

CARRY_DAYS = 10
HIGHEST_RATE = 0.25
LARGEST_MARKET_MOVE = 0.3
QUIETEST_MONTH = 0.001  # in every month since 1926, the market has moved by more than this on some day


@fact("the unit of [sources.rates]")
def is_rate_unit_known(plan: Plan) -> bool:
    """Only a curve in OptionMetrics' layout that the user has exported may be in either unit."""
    settings = plan.settings.sources.rates
    is_pulled = settings.files == pulled_files("wrds", "rates")
    is_stated = is_pulled or any("rate" in group.units for group in settings.groups)
    return is_stated or ZEROCD.name not in facts.layouts(plan, "rates", None)


def stage_zero_rates(task: Task) -> DuckDBPyRelation:
    """Each trading day's latest curve, at every maturity. A single rate is a flat curve."""
    provide_trading_days(task)
    if (constant := task.settings.sources.rates.constant) is not None:
        return task.sql("sources/constant_rates", rate=constant, longest=LONGEST_RATE_DAYS)
    provide_raw(task, fields.RATES, [shift(task.partition, -1), task.partition])
    _check_rate_units(distinct_rows(task, "incoming_rates", ("date", "days")), task.ask(is_rate_unit_known))
    task.sql("sources/zero_rates", carry=CARRY_DAYS, longest=LONGEST_RATE_DAYS).to_table("curves")
    covered = {day for (day,) in task.db.sql("select distinct date from curves").fetchall()}
    if missing := [str(day) for day in task.ask(studied_days, task.partition) if day not in covered]:
        raise OptretError(
            f"[sources.rates] has no rate on or in the {CARRY_DAYS} days before {name_some(missing)}.",
            "Add those days' rates, or narrow `start` and `end` under [study].",
        )
    return task.db.table("curves")


def _check_rate_units(rates: DuckDBPyRelation, is_unit_known: bool) -> None:
    [(highest, is_curve)] = rates.aggregate("coalesce(max(abs(rate)), 0), bool_or(days > 0)").fetchall()
    if highest > HIGHEST_RATE:
        raise OptretError(
            f"[sources.rates] has a rate of {highest:.0%} a year.",
            'If the file is in percent, set units = { rate = "percent" } there.',
        )
    # A curve is taken to be in percent, as OptionMetrics' is. One this low may be in decimals.
    if is_curve and not is_unit_known and 0 < highest <= HIGHEST_RATE / 100:
        raise OptretError(
            f"The highest rate in [sources.rates] is {100 * highest:g}, which could be a percentage or a decimal.",
            'Set units = { rate = "percent" } or "decimal" there.',
        )


def stage_factors(task: Task) -> DuckDBPyRelation:
    """The month's daily factor returns."""
    provide_raw(task, fields.FACTORS, [task.partition])
    provide_trading_days(task)
    distinct_rows(task, "incoming_factors", ("date", "factor"))
    factors = task.sql("sources/factors")
    for day, move in (
        factors.filter(f"abs(mktrf) > {LARGEST_MARKET_MOVE}").select("date, mktrf").order("date").fetchall()
    ):
        raise OptretError(
            f"[sources.factors] has a market return of {move:.0%} on {day}.",
            'If the file is in percent, set units = { mktrf = "percent", rf = "percent", ... } there.',
        )
    [(days, largest)] = factors.aggregate("count(mktrf), max(abs(mktrf))").fetchall()
    is_french = FRENCH_DAILY.name in task.ask(facts.layouts, "factors", task.partition)
    if is_french and days >= 15 and largest < QUIETEST_MONTH:
        raise OptretError(
            f"The market moves by at most {largest:.3%} a day in {task.partition}, if [sources.factors] is in percent.",
            'If the file is in decimals, set units = { mktrf = "decimal", rf = "decimal", ... } there.',
        )
    return factors
