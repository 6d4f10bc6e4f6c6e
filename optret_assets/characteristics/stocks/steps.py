"""The steps that compute characteristics from stock prices, volume and industry."""

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.accounts.reporting import ANNUAL_LAGS, provide_span
from optret_assets.characteristics.family import PER_STOCK, Family
from optret_assets.characteristics.stocks.calendar import provide_calendar
from optret_assets.characteristics.stocks.entries import ENTRIES, INDUSTRIES
from optret_assets.characteristics.stocks.market import MARKET_RETURNS, SQL
from optret_assets.characteristics.windows import looking_back, provide_windows, window
from optret_assets.lake.step import Input, Step
from optret_assets.plan.task import Task

PRICE_MONTHS = 49  # season4 is the 48th month, and is whole only if the stock was priced in the one before
CALENDAR_MONTHS = 37  # the weekly regressions' 36, and the week before them
MARKET_MONTHS = 38  # the same, and four weeks of lags


def _build(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    horizon = task.settings.study.horizon
    dates = [period.formation_date for period in task.formed()]
    if not dates:
        return task.db.sql(FAMILY.step.table.empty)
    provide_windows(task, PRICE_MONTHS)
    provide_calendar(task, window(task.calendar, horizon, dates[0], CALENDAR_MONTHS - 1)[0], dates[-1])
    provide_span(task, "annual_spans", ANNUAL_LAGS)
    task.define("characteristics/held_stocks")
    task.store("held", "momentum")
    task.db.table("held").select("security").create_view("followed")
    task.define("characteristics/accounts/usable_annual", "traded_days")
    task.store("weekly_returns", "trading", "market_model", "bear_betas", "industries")
    rows = task.sql("stock_characteristics", is_weekly=horizon == "week")
    dummies = ", ".join(f"industry = {code} as {name}" for name, code in INDUSTRIES.items())
    return rows.select(f"* exclude (industry), {dummies}")


SUMMARIES: tuple[Step, ...] = (MARKET_RETURNS,)

FAMILY = Family(
    "stock_characteristics",
    "What the prices, volume and industry of each stock that has a position show.",
    PER_STOCK,
    ENTRIES,
    _build,
    inputs=(
        Input("positions"),
        Input("stocks"),
        Input("annual_ratios"),
        looking_back("stock_history", PRICE_MONTHS),
        looking_back("market_returns", MARKET_MONTHS),
    ),
)
FAMILIES = (FAMILY,)
