"""Arrays as the typed columns of a vendor's table."""

import numpy as np
import pyarrow as pa

from optret_assets.pricing.arrays import Flags, Floats

DECIMALS = 6
SHARES_PER_SHROUT = 1000


def whole(values: Floats) -> pa.Array:
    """Rounded to integers."""
    return pa.array(values.round().astype(np.int64))


def decimal_or_null(values: Floats, decimals: int = DECIMALS) -> pa.Array:
    """Rounded, and null for NaN."""
    return pa.array(values.round(decimals), mask=np.isnan(values))


def flag(is_set: Flags, if_set: str, otherwise: str | None) -> pa.Array:
    """One of two codes."""
    return pa.array([otherwise, if_set]).take(is_set.astype(np.int8))


def constants(rows: int, **codes: str) -> dict[str, pa.Array]:
    """Columns that have one code in every row."""
    return {name: pa.repeat(code, rows) for name, code in codes.items()}
