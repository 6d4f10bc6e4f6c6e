"""Staging stock prices: `stocks` for hedging, and `stock_history` for characteristics."""

from dataclasses import replace

import pyarrow as pa
from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError, name_some
from optret_assets.lake.basis import fact
from optret_assets.lake.database import count_rows
from optret_assets.months import first_day, shift
from optret_assets.plan import Plan
from optret_assets.plan.dates import studied_days
from optret_assets.plan.task import Task
from optret_assets.sources import facts, fields
from optret_assets.sources.chains import provide_indices
from optret_assets.sources.contradictions import SUDDEN, StockDay, rejections
from optret_assets.sources.dividends_ahead import provide_splits
from optret_assets.sources.events import define_later_splits, provide_named
from optret_assets.sources.layouts.chains import BEFORE_THE_CLOSE
from optret_assets.sources.raw import distinct_rows, note_repeats, provide_raw, provide_trading_days
from optret_assets.sources.staging import provide_incoming_quotes

DAYS_COMPARED = 5  # trading days before the month, in which the close and the options may last have agreed


def stage_stocks(task: Task) -> DuckDBPyRelation:
    """Prices from the stock source if there is one, else from the quotes. CRSP adds the universe and delistings."""
    define_later_splits(task)
    _listed_prices(task, task.partition).to_table("incoming_stocks")
    _find_contradictions(task)
    task.define("sources/distinct_stocks", "sources/checked_stocks")
    on_open_days = task.db.table("incoming_stocks").join(task.db.table("trading_days"), "date", "semi")
    note_repeats(task, len(on_open_days) - count_rows(task.db, "distinct_stocks"))
    if task.settings.sources.crsp is None:
        completed = task.db.view("checked_stocks").select("*, underlying as security, true as in_universe")
    else:
        completed = _linked_to_crsp(task)
    completed.create_view("completed_stocks")
    shows_cuts = task.ask(facts.has_values, "quotes", task.partition, ["open_shares_change"])
    return task.sql("sources/stocks_with_events", shows_cuts=shows_cuts)


def _with_month_before(month: str) -> list[str]:
    return [shift(month, -1), month]


def _quote_months(task: Task, month: str) -> list[str]:
    """The quotes that give the month's stock prices, or check them."""
    if task.ask(facts.stock_source) == "quotes" or task.ask(early_files, month):
        return [month]
    return task.ask(facts.option_months, month) if task.settings.sources.quotes.check_stock_prices else []


def _stock_months(task: Task, month: str) -> list[str]:
    """A delisting's row needs the last price, which may lie in the month before."""
    has_delistings = task.ask(facts.has_values, "stocks", month, ["delisting_value", "delisting_return"])
    return _with_month_before(month) if has_delistings else [month]


def _listed_prices(task: Task, month: str) -> DuckDBPyRelation:
    """The month's stock prices as their source has them. Also makes its `trading_days` and `incoming_quotes`."""
    provide_trading_days(replace(task, partition=month))
    provide_incoming_quotes(task, _quote_months(task, month))
    if task.ask(facts.stock_source) == "quotes":
        return task.sql("sources/stock_spots")
    provide_named(task, fields.STOCKS, _stock_months(task, month))
    listed = task.sql("sources/stock_files").filter(f"date >= '{first_day(month)}'")
    if not (files := task.ask(early_files, month)):
        return listed
    listed.create_view("stock_files")
    task.provide("early_files", pa.table({"file": files}))
    task.sql("sources/stock_spots").join(task.db.table("early_files"), "file", "semi").create_view("snapshots")
    return task.sql("sources/snapshot_prices")


@fact("the layouts of [sources.quotes]")
def early_files(plan: Plan, month: str) -> list[str]:
    """The month's files of quotes from before the close."""
    entries = plan.manifest.holding("quotes", month)
    return [entry.file for entry in entries if plan.manifest.layout_as_read(entry) in BEFORE_THE_CLOSE]


def _find_contradictions(task: Task) -> None:
    """Make the table `rejections`. The month before is read only if a stock begins this one with a gap."""
    pairs = task.sql("sources/parity_pairs")
    (pairs if task.settings.sources.quotes.check_stock_prices else pairs.limit(0)).to_table("parity_pairs")
    task.db.table("incoming_stocks").create_view("listed_closes")
    task.define("sources/nearest_pairs")
    task.store("sources/parity_gaps", largest_gap=SUDDEN)
    first_days = task.db.table("parity_gaps").aggregate("arg_min(is_apart, date) as is_apart", "underlying")
    if first_days.filter("is_apart").fetchall():
        since = task.calendar.last_trading_day(first_day(task.partition), DAYS_COMPARED)
        _listed_prices(task, shift(task.partition, -1)).create_view("listed_closes")
        task.skip_before("incoming_quotes", since)
        task.sql("sources/parity_pairs").insert_into("parity_pairs")
        task.sql("sources/parity_gaps", largest_gap=SUDDEN).insert_into("parity_gaps")
        provide_trading_days(task)
    provide_splits(task)
    disputed = task.sql("sources/disputed_stocks").fetchall()
    task.provide("rejections", rejections(StockDay(*row) for row in disputed))


def _linked_to_crsp(task: Task) -> DuckDBPyRelation:
    # A delisting's value needs the last price, which may lie in the month before.
    provide_raw(task, fields.CRSP, _with_month_before(task.partition))
    distinct_rows(task, "incoming_crsp", ("security", "date"))
    task.store("sources/linked_stocks")
    linked = {day for (day,) in task.db.sql("select distinct date from linked_stocks where in_universe").fetchall()}
    if missing := [str(day) for day in task.ask(studied_days, task.partition) if day not in linked]:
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
    provide_indices(task)
    task.define("sample/priced_days", "sample/price_jumps")
    return task.sql("sources/stock_history")
