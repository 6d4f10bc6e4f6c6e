"""The steps that turn source files into staged tables."""

from optret_assets.lake.step import Input, Step
from optret_assets.plan import Axis, Plan
from optret_assets.sources import staging, suites, tables
from optret_assets.sources.fields import NOTICE_MONTHS

GROUP = "sources"
CODE = ("sources", "macros")
# A month depends on its own source rows, which `uses` hashes, and not on the whole scan.
SCANNED = Input("scan", only=lambda plan, month: ())
KNOWN_DIVIDENDS = Input("dividends", (-NOTICE_MONTHS, 0))


def _source_files(plan: Plan, partition: str) -> dict[str, object]:
    entries = plan.manifest.entries
    hashes = [(e.source, e.file, e.layout, [part.row_hashes for part in e.months.values()]) for e in entries]
    return {"source files": hashes}


def _rows(plan: Plan, source: str, months: list[str]) -> dict[str, object]:
    return {f"rows of [sources.{source}]": sum(plan.manifest.row_hashes(source, month) for month in months)}


SCAN = Step(tables.SCAN, GROUP, Axis.OVERALL, staging.scanned_files, CODE, uses=_source_files)

DIVIDENDS = Step(
    tables.DIVIDENDS,
    GROUP,
    Axis.MONTHS,
    staging.stage_dividends,
    CODE,
    inputs=(SCANNED,),
    uses=lambda plan, month: _rows(plan, "dividends", staging.dividend_months(plan, month)),
    suites=(suites.DIVIDEND_KEYS,),
)

DAILY = (
    Step(
        tables.STOCKS,
        GROUP,
        Axis.MONTHS,
        staging.stage_stocks,
        CODE,
        inputs=(SCANNED,),
        uses=lambda plan, month: _rows(plan, plan.stock_source, [month]),
        suites=(suites.STOCK_KEYS,),
    ),
    Step(
        tables.RATES,
        GROUP,
        Axis.MONTHS,
        staging.stage_rates,
        CODE,
        uses=lambda plan, month: {"[sources.rates]": plan.settings.sources.rates.constant},
    ),
    Step(
        tables.QUOTES,
        GROUP,
        Axis.MONTHS,
        staging.stage_quotes,
        (*CODE, "pricing"),
        inputs=(SCANNED, Input("stocks"), Input("rates"), KNOWN_DIVIDENDS),
        uses=lambda plan, month: _rows(plan, "quotes", [month]),
        suites=(suites.QUOTE_SCHEMA, suites.QUOTE_KEYS, suites.QUOTE_UNITS),
    ),
)
