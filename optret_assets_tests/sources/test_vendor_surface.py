import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import build, query
from optret_assets_tests.markets import FRIDAY, MONDAY, Market, closes, mids, write_csv

POINT = {"secid": "ACME", "date": FRIDAY, "days": 30, "delta": 50, "impl_volatility": 0.3, "impl_strike": 101}


def with_surface(folder, rows):
    Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6)).write(folder)
    write_csv(folder / "vsurfd.csv", POINT | {"cp_flag": "C"}, rows)
    with (folder / "optret.toml").open("a") as file:
        file.write('[sources.surface]\nfiles = ["vsurfd.csv"]\n')
    build(folder, "surface")
    return query(folder, "select date::varchar, delta from surface where iv = 0.3 order by all").values.tolist()


def test_the_smile_is_kept_on_formation_dates_and_the_money_on_every_day(tmp_path):
    points = [
        {},
        {"delta": 25},
        {"delta": 75},
        {"delta": -50, "cp_flag": "P"},
        {"delta": 20, "impl_volatility": -99.99},
    ]
    found = with_surface(tmp_path, [point | {"date": day} for point in points for day in (FRIDAY, MONDAY)])
    assert found == [[str(FRIDAY), -50], [str(FRIDAY), 25], [str(FRIDAY), 50], [str(MONDAY), -50], [str(MONDAY), 50]]


@pytest.mark.parametrize(
    ("point", "remedy"),
    [({"impl_volatility": 30}, "units.iv"), ({"impl_strike": 101000}, "units.strike"), ({"delta": 0.5}, "decimal")],
)
def test_wrong_units_are_refused(tmp_path, point, remedy):
    with pytest.raises(OptretError, match=remedy):
        with_surface(tmp_path, [point])


def test_a_day_that_the_vendor_lacks_comes_from_the_quotes(tmp_path):
    with_surface(tmp_path, [{"date": MONDAY}])
    calls = query(tmp_path, "from surface where underlying = 'ACME' and days = 30 and delta = 50 order by date")
    assert calls.iv.tolist()[:3] == pytest.approx([0.35, 0.3, 0.35])
