"""The steps that turn source files into staged tables."""

from collections.abc import Callable
from functools import partial

from duckdb import DuckDBPyRelation

from optret_assets.lake.partitions import WHOLE, Axis
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Table
from optret_assets.plan.dates import BY_DATE
from optret_assets.plan.task import Task
from optret_assets.settings.sources import Sources
from optret_assets.sources import events, fields, parity, prices, rates, staging, suites, surface, tables, whole
from optret_assets.sources.fields import NOTICE_MONTHS
from optret_assets.sources.units import QUOTE_UNITS

GROUP = "sources"
# A month depends on its own source rows, which it asks for, and not on the whole scan.
SCANNED = Input("scan", only=lambda plan, month: ())
# A project without these can materialize a month in the UI without building them first.
EVENTS = Input("events", only=lambda plan, _: [WHOLE] if events.may_have_events(plan) else [])
VIX = Input("vix", only=lambda plan, _: [WHOLE] if plan.settings.sources.vix else [])
KNOWN_DIVIDENDS = Input("dividends", (-NOTICE_MONTHS, 0))


_step = partial(Step, group=GROUP, axis=Axis.MONTHS, inputs=(SCANNED,))


def _whole(table: Table, build: Callable[[Task], DuckDBPyRelation], *inputs: Input) -> Step:
    return _step(table, axis=Axis.OVERALL, build=build, inputs=(SCANNED, *inputs))


SCAN = _step(tables.SCAN, axis=Axis.OVERALL, build=staging.scanned_files, inputs=())

UNPARTITIONED = (
    _whole(tables.CRSP_LINKS, partial(whole.stage_by_query, fields.CRSP_LINKS)),
    _whole(tables.COMPUSTAT_LINKS, partial(whole.stage_by_query, fields.COMPUSTAT_LINKS)),
    _whole(tables.ANNUAL_ACCOUNTS, whole.stage_annual),
    _whole(tables.QUARTERLY_ACCOUNTS, whole.stage_quarterly),
    _whole(tables.OWNERSHIP, partial(whole.stage_by_query, fields.OWNERSHIP)),
    _whole(tables.ANALYSTS, partial(whole.stage_by_query, fields.ANALYSTS)),
    _whole(tables.EVENTS, events.stage_events),
    _whole(tables.VIX, whole.stage_vix),
    _whole(tables.STATES, whole.stage_states, VIX),
    _whole(tables.NEWS, whole.stage_news, EVENTS),
)


def daily(sources: Sources) -> tuple[Step, ...]:
    """The monthly tables that need no options."""
    links = [Input("crsp_links")] if sources.crsp else []
    return (
        _step(
            tables.DIVIDENDS,
            build=staging.stage_dividends,
            inputs=(SCANNED, EVENTS),
            suites=(suites.DIVIDEND_KEYS,),
        ),
        _step(
            tables.STOCKS,
            build=prices.stage_stocks,
            inputs=(SCANNED, EVENTS, VIX, *links),
            suites=(suites.STOCK_KEYS, parity.CLOSES_AGREE),
        ),
        _step(tables.ZERO_RATES, build=rates.stage_zero_rates),
        _step(
            tables.RATES, build=lambda task: task.sql("sources/rates"), inputs=(Input("zero_rates"),), dating=BY_DATE
        ),
        _step(tables.FACTORS, build=rates.stage_factors),
    )


OPTIONS = (
    _step(
        tables.QUOTES,
        build=staging.stage_quotes,
        inputs=(SCANNED, EVENTS, Input("stocks"), Input("zero_rates"), KNOWN_DIVIDENDS),
        suites=(suites.QUOTE_SCHEMA, suites.QUOTE_KEYS, suites.QUOTE_DAYS, QUOTE_UNITS, parity.STOCK_PRICES),
    ),
    _step(
        tables.SURFACE,
        build=surface.stage_surface,
        inputs=(SCANNED, EVENTS, Input("quotes"), Input("stocks"), Input("zero_rates"), KNOWN_DIVIDENDS),
    ),
)


def stock_history(sources: Sources) -> Step:
    """From CRSP where it is a source, and else from the prices that hedge the options."""
    if sources.crsp:
        inputs = (SCANNED, Input("compustat_links"))
        return _step(tables.STOCK_HISTORY, build=prices.history_from_crsp, inputs=inputs)
    return _step(
        tables.STOCK_HISTORY,
        build=prices.history_from_stocks,
        inputs=(SCANNED, EVENTS, Input("stocks", (-1, 0)), Input("dividends", (-NOTICE_MONTHS - 1, 0))),
    )
