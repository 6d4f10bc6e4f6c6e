from datetime import date

import numpy as np
import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.markets import FRIDAY, MONDAY, NEXT_FRIDAY, TUESDAY, Market, write_csv

POINT = {"date": FRIDAY, "days": 10, "rate": 1.0}


def with_rates(folder, defaults, rows, settings=""):
    Market().write(folder)
    write_csv(folder / "rates.csv", defaults, rows)
    edit(folder / "optret.toml", "constant = 0.0", f'files = ["rates.csv"]\n{settings}')
    return folder


def test_a_curve_is_interpolated_flat_at_its_ends_and_carried_forward(tmp_path):
    rows = [{}, {"days": 50, "rate": 2.0}, {"days": 400, "rate": 1.5}, {"date": TUESDAY, "rate": 3.0}]
    build(with_rates(tmp_path, POINT, rows), "rates")
    curve = query(tmp_path, f"from zero_rates where date = '{MONDAY}' order by days")
    np.testing.assert_allclose(curve.rate, np.interp(range(1096), [10, 50, 400], [0.01, 0.02, 0.015]), rtol=1e-14)
    rates = query(tmp_path, "select date::varchar as day, rate from rates").set_index("day").rate
    assert (rates.index.min(), rates.index.max()) == ("2021-03-05", "2021-03-19")
    assert rates[[str(MONDAY), str(NEXT_FRIDAY)]].tolist() == [0.01, 0.03]


def test_a_rate_carries_into_the_next_month_for_ten_days_only(tmp_path):
    with_rates(tmp_path, {"date": date(2021, 2, 26), "rate": 0.02}, [{}])
    with pytest.raises(OptretError, match=f"no rate on or in the 10 days before {TUESDAY}"):
        build(tmp_path, "rates")


@pytest.mark.parametrize(
    ("defaults", "message", "unit", "expected"),
    [
        ({"date": FRIDAY, "rate": 4.0}, "a rate of 400% a year", "percent", 0.04),
        ({**POINT, "rate": 0.04}, "could be a percentage or a decimal", "decimal", 0.04),
    ],
)
def test_a_doubtful_unit_must_be_stated(tmp_path, defaults, message, unit, expected):
    with pytest.raises(OptretError, match=message):
        build(with_rates(tmp_path, defaults, [{}]), "rates")
    build(with_rates(tmp_path, defaults, [{}], f'units = {{ rate = "{unit}" }}'), "rates")
    assert set(query(tmp_path, "from rates").rate) == {expected}


def test_factors_in_percent_are_refused(tmp_path):
    with_rates(tmp_path, POINT, [{}], '[sources.factors]\nfiles = ["factors.csv"]')
    write_csv(tmp_path / "factors.csv", {"date": FRIDAY, "mktrf": -1.2, "rf": 0.001}, [{}])
    with pytest.raises(OptretError, match="a market return of -120% on 2021-03-05"):
        build(tmp_path, "factors")
    edit(tmp_path / "factors.csv", "-1.2", "-0.012")
    build(tmp_path, "factors")
    assert query(tmp_path, "from factors").mktrf.tolist() == [-0.012]
