from datetime import date

import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.markets import DIVIDEND, FRIDAY, WEDNESDAY, Market, write_csv

DECLARED = date(2021, 2, 19)


def known(folder, first, second=()):
    Market(dividends=first, days=(DECLARED, FRIDAY)).write(folder)
    write_csv(folder / "dividends_2.csv", DIVIDEND, second)
    edit(folder / "optret.toml", "dividends.csv", "dividends*.csv")
    build(folder, "dividends")
    return query(folder, "select known_date::varchar, amount from dividends").values.tolist()


def test_a_payment_in_two_files_counts_once_from_its_earliest_declaration(tmp_path):
    found = known(tmp_path, [{"ex_date": WEDNESDAY, "declare_date": DECLARED}], [{"ex_date": WEDNESDAY}])
    assert found == [[str(DECLARED), 1]]


def test_two_amounts_for_it_are_a_conflict(tmp_path):
    with pytest.raises(OptretError, match=r"dividends\.csv and dividends_2\.csv"):
        known(tmp_path, [{"ex_date": WEDNESDAY, "declare_date": DECLARED}], [{"ex_date": WEDNESDAY, "amount": 2}])


def test_a_placeholder_is_no_declaration(tmp_path):
    assert known(tmp_path, [{"ex_date": WEDNESDAY, "declare_date": "1900-01-01"}]) == [[str(WEDNESDAY), 1]]


def test_only_a_row_that_is_paid_needs_an_ex_date(tmp_path):
    assert known(tmp_path, [{"kind": "split"}, {"amount": 0}]) == []
    with pytest.raises(OptretError, match="a row with no ex_date"):
        known(tmp_path, [{}])
