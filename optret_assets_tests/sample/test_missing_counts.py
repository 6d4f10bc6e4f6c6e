"""Quotes with no volume or no open interest."""

import pandas as pd
import pytest

from optret_assets.characteristics.catalogue import BUILT_IN
from optret_assets_tests import retail
from optret_assets_tests.harness import build, query
from optret_assets_tests.retail import chain, closes

FULL = chain(closes())
# The strike of 90 never trades, and that of 110 is not open.
QUOTES = FULL.assign(volume=FULL.volume.where(FULL.strike != 90), open_interest=FULL.strike * (FULL.strike != 110))


@pytest.mark.parametrize(
    ("quotes", "strikes", "is_equal"),
    [
        (QUOTES, [95, 100, 105, 110], False),
        (QUOTES.drop(columns="volume"), [90, 95, 100, 105], False),
        (QUOTES.assign(volume=None), [90, 95, 100, 105], False),
        (QUOTES.drop(columns="open_interest"), [95, 100, 105, 110], True),
        (QUOTES.drop(columns=["volume", "open_interest"]), [90, 95, 100, 105, 110], True),
    ],
)
def test_the_filter_and_the_weights_are_replaced(tmp_path, quotes, strikes, is_equal):
    build(retail.write(tmp_path, quotes), "positions")
    found = query(tmp_path, "from positions where formation_date = '2021-03-05' and is_call order by strike")
    assert list(found["strike"]) == strikes
    assert list(found["weight"]) == pytest.approx(
        [1] * len(found) if is_equal else 100 * found.open_interest * found.mid
    )


def test_only_the_characteristics_that_say_so_need_them(tmp_path):
    stocks = pd.DataFrame({"date": retail.DAYS, "underlying": "ACME", "close": closes(), "volume": 1e6, "shares": 1e8})
    present = {}
    for name, quotes in (("with", FULL), ("without", FULL.drop(columns=["volume", "open_interest"]))):
        folder = retail.write(tmp_path / name, quotes, stocks=stocks)
        build(folder, "coverage")
        present[name] = set(query(folder, "from coverage where present > 0")["characteristic"])
    needing = {entry.name for entry in BUILT_IN.entries if {"option volume", "open interest"} & set(entry.inputs)}
    assert present["without"] == present["with"] - needing
    assert len(present["with"] & needing) > 15
    assert {"hvol", "vs_level"} <= present["without"]
