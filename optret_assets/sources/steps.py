"""The steps that turn source files into staged tables."""

from collections.abc import Callable
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.config import Sources
from optret_assets.lake.step import Input, Step, Uses
from optret_assets.lake.table import Table
from optret_assets.lake.task import Task
from optret_assets.months import shift
from optret_assets.plan import WHOLE, Axis, Plan
from optret_assets.sources import events, fields, parity, prices, rates, staging, suites, surface, tables, whole
from optret_assets.sources.dividends_ahead import recent_splits
from optret_assets.sources.fields import NOTICE_MONTHS, Source
from optret_assets.sources.raw import raw_rows
from optret_assets.sources.units import QUOTE_UNITS

GROUP = "sources"
CODE = ("sources", "macros")
# A month depends on its own source rows, which `uses` hashes, and not on the whole scan.
SCANNED = Input("scan", only=lambda plan, month: ())
# A project without these can materialize a month in the UI without building them first.
EVENTS = Input("events", only=lambda plan, _: [WHOLE] if events.may_have_events(plan) else [])
VIX = Input("vix", only=lambda plan, _: [WHOLE] if plan.settings.sources.vix else [])
KNOWN_DIVIDENDS = Input("dividends", (-NOTICE_MONTHS, 0))


def _source_files(plan: Plan, partition: str) -> dict[str, object]:
    entries = plan.manifest.entries
    hashes = [(e.source, e.file, e.layout, [part.row_hashes for part in e.months.values()]) for e in entries]
    return {"source files": hashes}


_step = partial(Step, group=GROUP, axis=Axis.MONTHS, code=CODE, inputs=(SCANNED,))


def _whole(table: Table, source: Source, build: Callable[[Task], DuckDBPyRelation], *inputs: Input) -> Step:
    uses = partial(whole.whole_inputs, source)
    return _step(table, axis=Axis.OVERALL, build=build, inputs=(SCANNED, *inputs), uses=uses)


def _own_month(source: Source) -> Uses:
    return lambda plan, month: raw_rows(plan, source, [month])


def _quote_rows(plan: Plan, month: str) -> dict[str, object]:
    rows = raw_rows(plan, fields.QUOTES, staging.option_months(plan, month)) | recent_splits(plan, month)
    return {**rows, "check_stock_prices": plan.settings.sources.quotes.check_stock_prices}


def _dividend_rows(plan: Plan, month: str) -> dict[str, object]:
    rows = raw_rows(plan, fields.DIVIDENDS, staging.dividend_months(month))
    return {**rows, **events.later_events(plan), "the first month": staging.first_dividend_day(plan, month)}


SCAN = _step(tables.SCAN, axis=Axis.OVERALL, build=staging.scanned_files, inputs=(), uses=_source_files)

UNPARTITIONED = (
    _whole(tables.CRSP_LINKS, fields.CRSP_LINKS, partial(whole.stage_by_query, fields.CRSP_LINKS)),
    _whole(tables.COMPUSTAT_LINKS, fields.COMPUSTAT_LINKS, partial(whole.stage_by_query, fields.COMPUSTAT_LINKS)),
    _whole(tables.ANNUAL_ACCOUNTS, fields.ANNUAL, whole.stage_annual),
    _whole(tables.QUARTERLY_ACCOUNTS, fields.QUARTERLY, whole.stage_quarterly),
    _whole(tables.OWNERSHIP, fields.OWNERSHIP, partial(whole.stage_by_query, fields.OWNERSHIP)),
    _whole(tables.ANALYSTS, fields.ANALYSTS, partial(whole.stage_by_query, fields.ANALYSTS)),
    _whole(tables.EVENTS, fields.EVENTS, events.stage_events),
    _whole(tables.VIX, fields.VIX, whole.stage_vix),
    _whole(tables.STATES, fields.STATES, whole.stage_states, VIX),
    _whole(tables.NEWS, fields.NEWS, whole.stage_news, EVENTS),
)


def daily(sources: Sources) -> tuple[Step, ...]:
    """The monthly tables that need no options."""
    links = [Input("crsp_links")] if sources.crsp else []
    return (
        _step(
            tables.DIVIDENDS,
            build=staging.stage_dividends,
            inputs=(SCANNED, EVENTS),
            uses=_dividend_rows,
            suites=(suites.DIVIDEND_KEYS,),
        ),
        _step(
            tables.STOCKS,
            build=prices.stage_stocks,
            inputs=(SCANNED, EVENTS, VIX, *links),
            uses=prices.stock_inputs,
            may_use=prices.earlier_prices,
            suites=(suites.STOCK_KEYS, parity.CLOSES_AGREE),
        ),
        _step(tables.ZERO_RATES, build=rates.stage_zero_rates, uses=rates.rate_inputs),
        _step(tables.RATES, build=lambda task: task.sql("sources/rates"), inputs=(Input("zero_rates"),)),
        _step(tables.FACTORS, build=rates.stage_factors, uses=_own_month(fields.FACTORS)),
    )


OPTIONS = (
    _step(
        tables.QUOTES,
        build=staging.stage_quotes,
        code=(*CODE, "pricing"),
        inputs=(SCANNED, EVENTS, Input("stocks"), Input("zero_rates"), KNOWN_DIVIDENDS),
        uses=_quote_rows,
        suites=(suites.QUOTE_SCHEMA, suites.QUOTE_KEYS, suites.QUOTE_DAYS, QUOTE_UNITS, parity.STOCK_PRICES),
    ),
    _step(
        tables.SURFACE,
        build=surface.stage_surface,
        code=(*CODE, "pricing"),
        inputs=(SCANNED, EVENTS, Input("quotes"), Input("stocks"), Input("zero_rates"), KNOWN_DIVIDENDS),
        uses=surface.surface_inputs,
    ),
)


def stock_history(sources: Sources) -> Step:
    """From CRSP where it is a source, and else from the prices that hedge the options."""
    if sources.crsp:
        inputs = (SCANNED, Input("compustat_links"))
        return _step(tables.STOCK_HISTORY, build=prices.history_from_crsp, inputs=inputs, uses=_own_month(fields.CRSP))
    return _step(
        tables.STOCK_HISTORY,
        build=prices.history_from_stocks,
        code=(*CODE, "sample"),
        inputs=(SCANNED, EVENTS, Input("stocks", (-1, 0)), Input("dividends", (-NOTICE_MONTHS - 1, 0))),
        uses=lambda plan, month: raw_rows(plan, fields.QUOTES, [shift(month, -1), month]),
    )
