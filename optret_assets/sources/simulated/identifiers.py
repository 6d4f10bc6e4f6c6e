"""Each vendor's name for a stock. They all differ, so that only the link tables can join the sources."""

from collections.abc import Iterator
from itertools import count

import pyarrow as pa

from optret_assets.pricing.arrays import Integers

SP500_SECID, VIX_SECID = 108_105, 117_801
FIRST_SECID, FIRST_PERMNO, FIRST_GVKEY = 100_001, 10_001, 1_001


def stock_secids() -> Iterator[int]:
    """OptionMetrics' numbers for stocks, in order of listing."""
    return (secid for secid in count(FIRST_SECID) if secid not in (SP500_SECID, VIX_SECID))


def permno(secid: Integers) -> Integers:
    """CRSP's number for each stock."""
    return secid - FIRST_SECID + FIRST_PERMNO


def gvkey(secid: Integers) -> pa.Array:
    """Compustat's key: six digits, as text."""
    return pa.array([f"{each - FIRST_SECID + FIRST_GVKEY:06}" for each in secid.tolist()], pa.string())


def cusip(secid: Integers) -> pa.Array:
    """Eight characters: six for the issuer, with a letter among them, and two for the issue."""
    return pa.array([f"{each - FIRST_SECID:05}S10" for each in secid.tolist()], pa.string())
