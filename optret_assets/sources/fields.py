"""The fields that each kind of source file can supply, and the units in which they may come."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Each kind has a macro, `as_<kind>`, in sql/macros/parsing.sql.
Kind = Literal["date", "text", "id", "number", "count", "side", "distribution"]
TYPES: dict[Kind, str] = {
    "date": "date",
    "text": "varchar",
    "id": "varchar",
    "number": "double",
    "count": "bigint",
    "side": "boolean",
    "distribution": "varchar",
}


@dataclass(frozen=True)
class Field:
    """`need` says whether a file must have the column, and whether every row must have a value in it.

    `units` maps each unit's name to the divisor that converts it; the first is optret's own.
    """

    name: str
    kind: Kind
    need: Literal["value", "column", "nothing"] = "nothing"
    units: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """A kind of file. `dated_by` is SQL for the day on which a row became known, which decides its month."""

    name: str
    fields: tuple[Field, ...]
    dated_by: str = "date"


PRICE = {"dollars": 1, "cents": 100}
FRACTION = {"decimal": 1, "percent": 100}
GREEKS = ("iv", "delta", "gamma", "vega", "theta")
NOTICE_MONTHS = 12  # a distribution declared earlier than this counts as declared then

QUOTES = Source(
    "quotes",
    (
        Field("date", "date", "value"),
        Field("underlying", "id", "value"),
        Field("contract_id", "id"),
        Field("expiry", "date", "value"),
        Field("is_call", "side", "value"),
        Field("strike", "number", "value", {**PRICE, "thousandths": 1000}),
        Field("bid", "number", "column", PRICE),
        Field("ask", "number", "column", PRICE),
        Field("volume", "count", "column"),
        Field("open_interest", "count", "column"),
        Field("spot", "number", units=PRICE),
        Field("iv", "number", units=FRACTION),
        Field("delta", "number", units=FRACTION),
        Field("gamma", "number", units=FRACTION),
        Field("vega", "number", units={"per_unit": 1, "per_point": 0.01}),
        Field("theta", "number", units={"per_year": 1, "per_day": 1 / 365}),
        Field("contract_size", "number"),
        Field("ss_flag", "id"),
        Field("am_settlement", "id"),
        Field("expiry_indicator", "text"),
        Field("index_flag", "id"),
        Field("issue_type", "id"),
    ),
)

STOCKS = Source(
    "stocks",
    (
        Field("date", "date", "value"),
        Field("underlying", "id", "value"),
        Field("close", "number", "column", PRICE),
        Field("high", "number", units=PRICE),
        Field("low", "number", units=PRICE),
        Field("volume", "number"),
        Field("total_return", "number", units=FRACTION),
        Field("split_factor", "number"),
        Field("shares", "number", units={"shares": 1, "thousands": 1e-3, "millions": 1e-6}),
        Field("delisting_value", "number", units=PRICE),
    ),
)

DIVIDENDS = Source(
    "dividends",
    (
        Field("underlying", "id", "value"),
        Field("ex_date", "date", "value"),
        Field("amount", "number", "column", PRICE),
        Field("declare_date", "date"),
        Field("kind", "distribution"),
        Field("sequence", "id"),
        Field("cancel_flag", "id"),
    ),
    dated_by=f"known_date(declare_date, ex_date, {NOTICE_MONTHS})",
)
