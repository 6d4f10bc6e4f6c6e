"""The characteristics' tables. Their columns come from the catalogue."""

from collections.abc import Iterable

from optret_assets.characteristics.catalogue import CATALOGUE, PER_CONTRACT, PER_STOCK, Characteristic, at_levels
from optret_assets.lake.table import CONTRACT_ID, DATE, FORMATION_DATE, UNDERLYING, Column, Table
from optret_assets.sample.tables import POSITION_KEY

STOCK_KEY = ("formation_date", "underlying")


def _unscaled(entries: Iterable[Characteristic]) -> list[Column]:
    return [Column(entry.name, "double", entry.definition) for entry in entries]


def _ranked(entries: Iterable[Characteristic]) -> list[Column]:
    return [
        Column(entry.name, "float", "0 or 1." if entry.is_indicator else "Rank from -1 to 1; 0 if missing.")
        for entry in entries
    ]


OPTION_ACTIVITY = Table(
    "option_activity",
    "Daily totals over each stock's options with 0 < bid < ask, so that look-backs need no old quotes.",
    ("underlying", "date"),
    (
        DATE,
        UNDERLYING,
        Column("volume", "bigint", "Contracts traded."),
        Column("put_volume", "bigint", "Puts traded."),
        Column("premium", "double", "Sum of volume times mid."),
        Column("options_traded", "integer", "Options with any volume."),
        Column("spread", "double", "Ask minus bid over the mid, weighted by volume."),
    ),
)

CONTRACT_CHARACTERISTICS = Table(
    "contract_characteristics",
    "What each position's own quote shows on the formation date.",
    POSITION_KEY,
    (FORMATION_DATE, UNDERLYING, CONTRACT_ID, *_unscaled(at_levels("contract"))),
)

UNDERLYING_CHARACTERISTICS = Table(
    "underlying_characteristics",
    "What all of a stock's options show, for each stock that has a position.",
    STOCK_KEY,
    (FORMATION_DATE, UNDERLYING, *_unscaled(at_levels("underlying"))),
)

STOCK_CHARACTERISTICS = Table(
    "stock_characteristics",
    "What the stock's own prices show, for each stock that has a position.",
    STOCK_KEY,
    (FORMATION_DATE, UNDERLYING, *_unscaled(at_levels("stock"))),
)

CHARACTERISTICS = Table(
    "characteristics",
    "Every characteristic of every position, unscaled: a view that joins the three levels.",
    POSITION_KEY,
    (FORMATION_DATE, UNDERLYING, CONTRACT_ID, *_unscaled(CATALOGUE)),
)

FEATURES = Table(
    "features",
    "The contract characteristics, ranked among the positions of each formation date.",
    POSITION_KEY,
    (FORMATION_DATE, UNDERLYING, CONTRACT_ID, *_ranked(PER_CONTRACT)),
)

STOCK_FEATURES = Table(
    "stock_features",
    "The underlying and stock characteristics, ranked among the stocks of each formation date.",
    STOCK_KEY,
    (FORMATION_DATE, UNDERLYING, *_ranked(PER_STOCK)),
)
