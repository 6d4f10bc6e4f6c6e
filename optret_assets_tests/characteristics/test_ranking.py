import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optret_assets.characteristics.catalogue import BUILT_IN
from optret_assets.characteristics.ranking import rank
from optret_assets_tests.harness import query

ENTRIES = {entry.name: entry for entry in BUILT_IN.entries}


def ranked(values, name="iv", dates=1):
    rows = pd.DataFrame({"formation_date": dates, name: pd.Series(values, dtype=float)})
    return list(rank(rows, {name: ENTRIES[name].is_indicator})[name])


def test_dense_ranks_span_minus_one_to_one_and_missing_is_zero():
    assert ranked([5, 1, 1, None, 900, 2]) == pytest.approx([1 / 3, -1, -1, 0, 1, -1 / 3])


def test_one_distinct_value_is_zero():
    assert ranked([3, 3, None]) == [0, 0, 0]


def test_each_date_is_ranked_alone():
    assert ranked([1, 2, 30, 20], dates=[1, 1, 2, 2]) == [-1, 1, 1, -1]


def test_indicators_are_not_ranked():
    assert ranked([1, 0, None], name="C") == [1, 0, 0]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.none() | st.integers(-5, 5), st.integers(1, 4)), min_size=1, max_size=20))
def test_ranking_stocks_equals_ranking_their_contracts(stocks):
    values, contracts = zip(*stocks, strict=True)
    assert list(np.repeat(ranked(values), contracts)) == ranked(
        list(np.repeat(np.array(values, dtype=float), contracts))
    )


def test_the_star_holds_the_ranks_of_the_dense_table(small):
    dense = query(small, "from characteristics order by formation_date, contract_id")
    star = query(small, "from features join stock_features using (formation_date, underlying) order by 1, contract_id")
    pd.testing.assert_frame_equal(
        star,
        rank(dense, {e.name: e.is_indicator for e in BUILT_IN.entries})[star.columns],
        check_dtype=False,
        atol=1e-7,
    )
