"""What incoming rows must satisfy before they are published.

A month may hold millions of quotes, so SQL reduces all of them to a small frame and the expectations judge that.
"""

import pandas as pd

from optret_assets.lake.expectations import PLACE, Rule, Suite, between
from optret_assets.lake.task import Task
from optret_assets.sources.tables import QUOTES

MOST = 0.5  # a wrong unit shows in most rows; a vendor's stray value does not
PANDAS_TYPES = {"double": "float64", "bigint": "int64", "boolean": "bool"}


def _complete_quotes(task: Task) -> pd.DataFrame:
    return task.db.execute("from candidate where volume is not null and open_interest is not null limit 1000").df()


QUOTE_SCHEMA = Suite(
    "schema",
    "The quotes have the declared columns and types.",
    _complete_quotes,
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
    if not any("last_trade_date" in entry.filled for entry in task.plan.manifest.holding("quotes", task.partition)):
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
            "They hold that earlier day's prices, so give them its date, in the files' names or in their column of "
            "dates. Save new quotes after the close.",
        ),
    ),
)


def _units(name: str, column: str, cause: str, remedy: str) -> Rule:
    return Rule(name, *between(column, high=MOST), cause, remedy)


def _set(units: str) -> str:
    return f"If the file is right, set units = {{ {units} }} under [sources.quotes]."


QUOTE_UNITS = Suite(
    "units",
    "Strikes, prices, implied volatilities and Greeks are of plausible size, in each file and day and in the month.",
    lambda task: task.sql("sources/quote_units").df(),
    (
        Rule(
            "quotes have a stock price",
            *between("unpriced", high=0.999),
            "none of the quotes has a stock price",
            "Check that the stock source covers this month, and names each stock as the quotes do.",
        ),
        _units(
            "strikes are not too large",
            "strike_high",
            "most strikes are far above the stock price",
            _set('strike = "thousandths"'),
        ),
        _units(
            "strikes are not too small",
            "strike_low",
            "most strikes are far below the stock price",
            _set('strike = "dollars"'),
        ),
        _units(
            "prices are in dollars",
            "price_high",
            "most bids are above both the stock price and the strike",
            _set('bid = "cents", ask = "cents"'),
        ),
        _units("iv is not too large", "iv_high", "most implied volatilities are above 500%", _set('iv = "percent"')),
        _units("iv is not too small", "iv_low", "most implied volatilities are below 2%", _set('iv = "decimal"')),
        _units("delta is a decimal", "delta_high", "most deltas are above 1 in size", _set('delta = "percent"')),
        _units(
            "delta is near Black-Scholes",
            "delta_off",
            "most at-the-money deltas are far from Black-Scholes, in size or in sign",
            'Correct units.delta, or set greeks = "computed" under [sources.quotes].',
        ),
        *(
            _units(
                f"{greek} is near Black-Scholes",
                f"{greek}_off",
                f"most at-the-money {greek}s are over ten times larger or smaller than Black-Scholes",
                f'Set units = {{ {greek} = "{other}" }} or "{own}" under [sources.quotes], whichever the file has.',
            )
            for greek, other, own in (
                ("gamma", "percent", "decimal"),
                ("vega", "per_point", "per_unit"),
                ("theta", "per_day", "per_year"),
            )
        ),
    ),
)
