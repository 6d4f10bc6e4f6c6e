"""What incoming rows must satisfy before they are published.

A month may hold millions of quotes, so SQL reduces all of them to a small frame and the expectations judge that.
"""

import pandas as pd

from optret_assets.lake.expectations import PLACE, Rule, Suite, between
from optret_assets.plan.task import Task
from optret_assets.sources import facts
from optret_assets.sources.parity import SAVED_BEFORE_OPEN
from optret_assets.sources.tables import QUOTES

PANDAS_TYPES = {"double": "float64", "bigint": "int64", "boolean": "bool"}


def _typed_columns(task: Task) -> pd.DataFrame:
    return task.db.execute("from candidate limit 0").df()


QUOTE_SCHEMA = Suite(
    "schema",
    "The quotes have the declared columns and types.",
    _typed_columns,
    (
        Rule(
            "columns",
            "ExpectTableColumnsToMatchOrderedList",
            {"column_list": QUOTES.names},
            "its columns are not those of the quotes table",
            "Reinstall optret.",
        ),
        *(
            Rule(
                f"{column.name} is {column.type}",
                "ExpectColumnValuesToBeOfType",
                {"column": column.name, "type_": PANDAS_TYPES[column.type]},
                f"{column.name} is not of type {column.type}",
                "Reinstall optret.",
            )
            for column in QUOTES.columns
            if column.name in ("is_call", "strike", "bid", "ask", "volume", "open_interest", "iv", "delta")
        ),
    ),
)


def _keys(table: str, subject: str, remedy: str = "") -> Suite:
    return Suite(
        "keys",
        f"No {subject} has two different rows.",
        lambda task: task.sql(f"sources/conflicting_{table}").df(),
        (
            Rule(
                f"one row per {subject}",
                *between("versions", high=1),
                f"one {subject} has different rows",
                f"Remove the wrong row, or leave its file out of `files`.{remedy}",
            ),
        ),
    )


QUOTE_KEYS = _keys(
    "quotes",
    "contract and day",
    " If they are two contracts with the same terms, name the column that tells them apart: "
    'columns = { contract_id = "..." }.',
)
STOCK_KEYS = _keys("stocks", "stock and day")
DIVIDEND_KEYS = _keys("dividends", "distribution")


def _late_snapshots(task: Task) -> pd.DataFrame:
    if not task.ask(facts.has_values, "quotes", task.partition, ["last_trade_date"]):
        return pd.DataFrame({"late_share": [0], PLACE: [""]})
    stocks: pd.DataFrame = task.sql("sources/late_snapshots").df()
    return stocks


QUOTE_DAYS = Suite(
    "days",
    "Where the files have the day of each contract's last trade, the quotes are of the day that they are dated.",
    _late_snapshots,
    (
        Rule(
            "saved on their own day",
            *between("late_share", high=0.75),
            "a stock's quotes were saved before the day's open: they show the trades of the trading day before, and "
            "none of their own day",
            SAVED_BEFORE_OPEN,
        ),
    ),
)
