"""Each company's own ratios, computed once per statement."""

from collections.abc import Iterable

from duckdb import DuckDBPyRelation

from optret_assets.characteristics.accounts import annual, quarterly
from optret_assets.characteristics.entry import Characteristic
from optret_assets.characteristics.family import GROUP
from optret_assets.lake.partitions import Axis
from optret_assets.lake.step import Input, Step
from optret_assets.lake.table import Column, Table
from optret_assets.plan.task import Task
from optret_assets.sources.tables import COMPANY

KEY = ("datadate", "company")
SQL = "characteristics/accounts"


def _values(entries: Iterable[Characteristic]) -> list[Column]:
    return [Column(entry.name, "double", entry.definition) for entry in entries]


def _annual(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    task.define("annual_records")
    task.store("annual_flows")
    task.define("annual_levels", "annual_changes", "consumer_prices", "organization_capital")
    return task.sql("annual_ratios")


def _quarterly(task: Task) -> DuckDBPyRelation:
    task = task.within(SQL)
    task.store("quarterly_records")
    task.define("quarterly_changes")
    return task.sql("quarterly_ratios")


_ANNUAL = Table(
    "annual_ratios",
    "The ratios of each annual record that has at, prcc_f and ni. The year before is the record that closed exactly "
    "12 months earlier; across a gap or a change of fiscal year there is none.",
    KEY,
    (
        COMPANY,
        Column("datadate", "date", "Last day of the fiscal year."),
        Column("industry", "integer", "Two-digit SIC."),
        Column("market_value", "double", "In millions, at the fiscal year's end."),
        Column("sale", "double", "Sales, in millions."),
        Column("turnover_change", "double", "Change in sale over average assets."),
        Column("margin_change", "double", "Change in ib / sale."),
        Column("investment_growth", "double", "Growth of capital expenditure."),
        Column("tax_to_book", "double", "Taxable income over ib; see tb."),
        Column("income_to_assets", "double", "ni over average assets."),
        Column("cash_flow_to_assets", "double", "oancf, else ib + dp, over average assets."),
        Column("research_to_assets", "double", "xrd over average assets."),
        Column("investment_to_assets", "double", "Capital expenditure over average assets."),
        Column("advertising_to_assets", "double", "xad over average assets."),
        Column("cash_exceeds_income", "integer", "1 if oancf is above ni, else 0; null without the year before."),
        *_values(annual.OWN),
    ),
    dated_by=("datadate",),
)

_QUARTERLY = Table(
    "quarterly_ratios",
    "The ratios of each quarterly record that has ibq and an announcement. An earlier quarter is the record that "
    "closed exactly 3 months, or a multiple, before, if it was published by this one's announcement.",
    KEY,
    (
        COMPANY,
        Column("datadate", "date", "Last day of the fiscal quarter."),
        Column("rdq", "date", "Day on which the earnings were announced."),
        Column("quarters", "integer", "Length of the unbroken chain of quarters that ends with this one."),
        Column("debt", "double", "dlcq plus half of dlttq, in millions."),
        Column("sales_volatility", "double", "Standard deviation of rsup over 15 quarters; needs a chain of 17."),
        *_values(quarterly.OWN),
    ),
    dated_by=("datadate",),
)

ANNUAL_RATIOS = Step(_ANNUAL, GROUP, Axis.OVERALL, _annual, (Input("annual_accounts"),))
QUARTERLY_RATIOS = Step(_QUARTERLY, GROUP, Axis.OVERALL, _quarterly, (Input("quarterly_accounts"),))
