"""Quotes that were saved before a day's open. They are those of the close before it."""

from itertools import pairwise

import pyarrow as pa
from duckdb import DuckDBPyConnection

from optret_assets.lake.code import read_sql
from optret_assets.market.calendar import Calendar


def dated_a_day_earlier(db: DuckDBPyConnection, query: str, tickers: list[str] | None, calendar: Calendar) -> str:
    """A query for the same rows, with those of the tickers, or all of them, dated on the trading day before."""
    previous_days, days = zip(*pairwise(calendar.days), strict=True)
    db.register("day_pairs", pa.table({"day": days, "previous_day": previous_days}))
    db.execute("set variable early_tickers = ?::varchar[]", [tickers and [ticker.upper() for ticker in tickers]])
    db.execute(f"create or replace view saved_early as {query}")
    return read_sql("sources/reading/redated_quotes")
