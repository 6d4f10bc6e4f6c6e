"""The solver of implied volatilities as a SQL function, for quotes whose Greeks are not the vendor's."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb.func import PythonUDFType

from optret_assets.sources.fields import GREEKS


@contextmanager
def implied_greeks_in_sql(db: DuckDBPyConnection) -> Iterator[None]:
    """Define `implied_greeks(mid, spot, strike, years, rate, is_call, is_european, dividend_years, amounts)`."""
    parameters = ["double"] * 5 + ["boolean", "boolean", "double[]", "double[]"]
    result = duckdb.struct_type(dict.fromkeys(GREEKS, duckdb.sqltype("double")))
    db.create_function("implied_greeks", _solve, [*parameters], result, type=PythonUDFType.ARROW)
    try:
        yield
    finally:
        db.remove_function("implied_greeks")


def _solve(
    mid: pa.ChunkedArray,
    spot: pa.ChunkedArray,
    strike: pa.ChunkedArray,
    years: pa.ChunkedArray,
    rate: pa.ChunkedArray,
    is_call: pa.ChunkedArray,
    is_european: pa.ChunkedArray,
    dividend_years: pa.ChunkedArray,
    dividend_amounts: pa.ChunkedArray,
) -> pa.StructArray:
    from optret_assets.pricing.greeks import Dividends, implied_greeks

    times, amounts = dividend_years.combine_chunks(), dividend_amounts.combine_chunks()
    counts = times.value_lengths().to_numpy().astype("int64")
    stop = counts.cumsum()
    greeks = implied_greeks(
        price=mid.to_numpy(),
        spot=spot.to_numpy(),
        strike=strike.to_numpy(),
        years=years.to_numpy(),
        rate=rate.to_numpy(),
        is_call=is_call.to_numpy(),
        is_european=is_european.to_numpy(),
        dividends=Dividends(stop - counts, stop, times.flatten().to_numpy(), amounts.flatten().to_numpy()),
    )
    return pa.StructArray.from_arrays([getattr(greeks, name) for name in GREEKS], names=GREEKS)
