"""Staging stock prices: `stocks` for hedging, and `stock_history` for characteristics."""

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.database import count_rows
from optret_assets.lake.freshness import name_some
from optret_assets.lake.task import Task
from optret_assets.months import first_day, shift
from optret_assets.plan import Plan
from optret_assets.sample.calendar import last_trading_day
from optret_assets.sources import fields
from optret_assets.sources.events import later_events, provide_named
from optret_assets.sources.raw import distinct_rows, note_repeats, provide_raw, provide_trading_days, raw_rows
from optret_assets.sources.staging import provide_incoming_quotes

# Trading days before the month, in which the close and the options may last have agreed.
DAYS_COMPARED = 5


def stock_inputs(plan: Plan, month: str) -> dict[str, object]:
    """For `Step.uses`."""
    rows = later_events(plan) | {"check_stock_prices": plan.settings.sources.quotes.check_stock_prices}
    rows |= raw_rows(plan, fields.QUOTES, _quote_months(plan, month))
    if plan.stock_source == "stocks":
        rows |= raw_rows(plan, fields.STOCKS, _with_month_before(month))
    if plan.settings.sources.crsp is None:
        return rows
    return rows | raw_rows(plan, fields.CRSP, _with_month_before(month)) | {"days with data": plan.studied_days(month)}


def stage_stocks(task: Task) -> DuckDBPyRelation:
    """Prices from the stock source if there is one, else from the quotes. CRSP adds the universe and delistings."""
    has_source = task.plan.stock_source == "stocks"
    since = last_trading_day(first_day(task.partition), DAYS_COMPARED)
    provide_trading_days(task, since)
    provide_incoming_quotes(task, _quote_months(task.plan, task.partition))
    task.skip_before("raw_quotes", since)
    if has_source:
        provide_named(task, fields.STOCKS, _with_month_before(task.partition))
    task.define("sources/later_splits")
    task.sql("sources/stock_files" if has_source else "sources/stock_spots").to_table("incoming_stocks")
    _find_contradictions(task)

    provide_trading_days(task)
    task.define("sources/distinct_stocks", "sources/checked_stocks")
    on_open_days = task.db.table("incoming_stocks").join(task.db.table("trading_days"), "date", "semi")
    note_repeats(task, len(on_open_days) - count_rows(task.db, "distinct_stocks"))
    if task.plan.settings.sources.crsp is None:
        completed = task.db.view("checked_stocks").select("*, underlying as security, true as in_universe")
    else:
        completed = _linked_to_crsp(task)
    completed.create_view("completed_stocks")
    return task.sql("sources/stocks_with_events")


def _with_month_before(month: str) -> list[str]:
    return [shift(month, -1), month]


def _quote_months(plan: Plan, month: str) -> list[str]:
    """The quotes that give the month's stock prices, or check them."""
    is_checked = plan.settings.sources.quotes.check_stock_prices and plan.needs_options(month)
    return _with_month_before(month) if is_checked or plan.stock_source == "quotes" else []


def _find_contradictions(task: Task) -> None:
    """Make the table `contradictions`."""
    pairs = task.sql("sources/parity_pairs")
    (pairs if task.plan.settings.sources.quotes.check_stock_prices else pairs.limit(0)).to_table("parity_pairs")
    task.define("sources/nearest_pairs")
    task.store("sources/contradictions")


def _linked_to_crsp(task: Task) -> DuckDBPyRelation:
    # A delisting's value needs the last price, which may lie in the month before.
    provide_raw(task, fields.CRSP, _with_month_before(task.partition))
    distinct_rows(task, "incoming_crsp", ("security", "date"))
    task.store("sources/linked_stocks")
    linked = {day for (day,) in task.db.sql("select distinct date from linked_stocks where in_universe").fetchall()}
    if missing := [str(day) for day in task.plan.studied_days(task.partition) if day not in linked]:
        raise OptretError(
            f"No stock with options links to a CRSP common stock on {name_some(missing)}.",
            "Check that [sources.crsp] and [sources.crsp_links] cover those days, or set `end` under [study].",
        )
    return task.db.table("linked_stocks")


def history_from_crsp(task: Task) -> DuckDBPyRelation:
    """All of the month's CRSP rows, each with its Compustat company."""
    provide_raw(task, fields.CRSP, [task.partition])
    provide_trading_days(task)
    distinct_rows(task, "incoming_crsp", ("security", "date"))
    return task.sql("sources/crsp_history")


def history_from_stocks(task: Task) -> DuckDBPyRelation:
    """The month's rows of `stocks`, with returns."""
    # Undeclared splits show in the strikes, and the scan has those further back than the table `quotes`.
    provide_named(task, fields.QUOTES, _with_month_before(task.partition))
    task.db.view("raw_quotes").create_view("quotes")
    provide_trading_days(task)
    task.define("sample/priced_days", "sample/price_jumps")
    return task.sql("sources/stock_history")
