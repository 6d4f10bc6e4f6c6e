"""ThetaData's three daily reports: how each is asked for, and its rows under optret's field names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

from optret_assets.errors import OptretError
from optret_assets.sources.thetadata.terminal import Terminal, quoted

TYPES = {
    **dict.fromkeys(("date", "expiry"), pa.date32()),
    **dict.fromkeys(("strike", "bid", "ask", "close", "high", "low"), pa.float64()),
    **dict.fromkeys(("volume", "open_interest"), pa.int64()),
    "underlying": pa.string(),
    "is_call": pa.bool_(),
}
CONTRACT = {"expiry": "expiration", "is_call": "right", "strike": "strike"}


@dataclass(frozen=True)
class Endpoint:
    """`stamp` is the column with each row's time in New York. `columns` has ThetaData's name for each other field."""

    subject: str
    path: str
    stamp: str
    columns: tuple[tuple[str, str], ...]

    @property
    def is_of_options(self) -> bool:
        return self.path.startswith("option/")

    @property
    def key(self) -> list[str]:
        return ["date", "underlying", *(CONTRACT if self.is_of_options else ())]

    @property
    def empty(self) -> pd.DataFrame:
        return as_frame(schema_of(["date", "underlying", *dict(self.columns)]).empty_table())

    def rows(self, terminal: Terminal, ticker: str, days: Sequence[date]) -> pd.DataFrame:
        """Of those days, from one request. Some old reports were made twice a day, and the later row counts."""
        # An option's root has no point: those of BRK.B are under BRKB.
        symbol = ticker.replace(".", "") if self.is_of_options else ticker
        parameters = {"symbol": symbol, "start_date": f"{days[0]:%Y%m%d}", "end_date": f"{days[-1]:%Y%m%d}"}
        content = terminal.get(self.path, parameters | ({"expiration": "*"} if self.is_of_options else {}))
        if not content.strip():
            return self.empty
        try:
            rows = self._parse(content, ticker, symbol)
        except pa.ArrowException as error:
            raise OptretError(
                f"The reply to /v3/{self.path} for {ticker} is not as expected: {quoted(str(error).encode())}. "
                f"It begins: {quoted(content)}.",
                "Update ThetaData's terminal and optret, and run `optret pull` again.",
            ) from None
        return rows[rows["date"].isin(days)].drop_duplicates(self.key, keep="last")

    def _parse(self, content: bytes, ticker: str, symbol: str) -> pd.DataFrame:
        types = {column: TYPES[field] for field, column in self.columns} | {self.stamp: pa.timestamp("us")}
        if self.is_of_options:
            types["symbol"] = pa.string()
        options = csv.ConvertOptions(
            column_types=types, include_columns=list(types), true_values=["CALL", "C"], false_values=["PUT", "P"]
        )
        table = csv.read_csv(pa.BufferReader(content), convert_options=options).sort_by(self.stamp)
        if self.is_of_options:  # a contract under another root has been adjusted, and is never a position
            table = table.filter(compute.equal(compute.replace_substring(table["symbol"], ".", ""), symbol))
        if "close" in types:  # a price of zero stands for none
            table = table.filter(compute.greater(table["close"], 0))
        fields = {
            "date": table[self.stamp].cast(pa.date32()),
            "underlying": pa.repeat(ticker, len(table)),
            **{field: table[column] for field, column in self.columns},
        }
        return as_frame(pa.table(fields))


def schema_of(fields: Sequence[str]) -> pa.Schema:
    """That of a file with those fields."""
    return pa.schema({field: TYPES[field] for field in fields})


def as_frame(table: pa.Table) -> pd.DataFrame:
    """With Arrow's types, so that a count stays whole beside a missing one."""
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return frame


def _columns(names: str, **renamed: str) -> tuple[tuple[str, str], ...]:
    return (*renamed.items(), *((name, name) for name in names.split()))


STOCKS = Endpoint("stock prices", "stock/history/eod", "created", _columns("close high low volume"))
QUOTES = Endpoint("quotes", "option/history/eod", "created", _columns("bid ask volume", **CONTRACT))
# It is stamped in the morning and counts the contracts open at the close before, so it is known all through its day.
OPEN_INTEREST = Endpoint(
    "open interest", "option/history/open_interest", "timestamp", _columns("open_interest", **CONTRACT)
)
