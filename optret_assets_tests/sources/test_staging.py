from datetime import date

import pytest

from optret_assets.errors import OptretError
from optret_assets.lake.pipeline import Node
from optret_assets_tests.harness import build, edit, published, query
from optret_assets_tests.markets import FRIDAY, MONDAY, QUOTE, STOCK, Market, write_csv
from optret_assets_tests.sample.reference import black_scholes

YEARS = 42 / 365


def chain(**scales):
    """Thirty sound quotes, with some columns multiplied."""
    rows = []
    for strike in range(93, 108):
        for is_call in (True, False):
            value, delta = black_scholes(is_call, 100, strike, YEARS, 0, 0.35)
            row = {"strike": strike, "is_call": is_call, "bid": value - 0.05, "ask": value + 0.05, "iv": 0.35}
            row |= {"delta": delta, "gamma": 0.033, "vega": 13.4, "theta": -20.3}
            rows.append(row | {name: row[name] * scale for name, scale in scales.items()})
    return rows


def project(folder, rows):
    Market(stocks=[{}, {"date": MONDAY}]).write(folder)
    write_csv(folder / "quotes.csv", QUOTE | dict.fromkeys(("gamma", "vega", "theta")), rows)
    edit(folder / "optret.toml", "quotes.csv", "quotes*.csv")
    return folder


@pytest.mark.parametrize(
    ("scales", "units"),
    [
        ({"iv": 100}, 'iv = "percent"'),
        ({"strike": 1000}, 'strike = "thousandths"'),
        ({"bid": 100, "ask": 100}, 'bid = "cents", ask = "cents"'),
        ({"delta": 100}, 'delta = "percent"'),
        ({"gamma": 100}, 'gamma = "percent"'),
        ({"vega": 0.01}, 'vega = "per_point"'),
        ({"theta": 1 / 365}, 'theta = "per_day"'),
    ],
)
def test_a_wrong_unit_is_refused_with_the_setting_that_mends_it(tmp_path, scales, units):
    project(tmp_path, chain(**scales))
    with pytest.raises(OptretError, match="quotes 2021-03 was not published") as error:
        build(tmp_path, "quotes")
    assert f"set units = {{ {units} }}" in error.value.remedy
    assert "quotes 2021-03" not in published(tmp_path)

    edit(tmp_path / "optret.toml", 'greeks = "vendor"', f'greeks = "vendor"\nunits = {{ {units} }}')
    build(tmp_path, "quotes")
    [found] = query(tmp_path, "from quotes where strike = 93 and is_call").to_dict("records")
    assert {name: found[name] for name in scales} == pytest.approx({name: chain()[0][name] for name in scales})


def test_one_wrong_file_among_sound_ones_is_named_and_the_published_rows_stay(tmp_path):
    build(project(tmp_path, chain() + [row | {"expiry": date(2021, 4, 23)} for row in chain()]), "quotes")
    before = published(tmp_path)["quotes 2021-03"]
    write_csv(tmp_path / "quotes-2.csv", QUOTE, [{"date": MONDAY, "strike": k, "iv": 35} for k in range(90, 110)])
    with pytest.raises(OptretError, match=r"above 500% \(quotes-2.csv, on 2021-03-08\)"):
        build(tmp_path, "quotes")
    assert published(tmp_path)["quotes 2021-03"] == before


@pytest.mark.parametrize(
    ("scales", "day", "unit"),
    [
        ({"strike": 100}, MONDAY, 'strike = "cents"'),
        ({"strike": 1000}, date(2021, 2, 26), 'strike = "thousandths"'),
        ({"vega": 0.01}, MONDAY, 'vega = "per_point"'),
    ],
)
def test_one_file_in_another_unit_gets_a_remedy_for_that_file(tmp_path, scales, day, unit):
    """The February file is all of its month."""
    project(tmp_path, chain())
    write_csv(tmp_path / "stocks.csv", STOCK, [{}, {"date": MONDAY}, {"date": date(2021, 2, 26)}])
    write_csv(tmp_path / "quotes-2.csv", QUOTE | chain()[0], [row | {"date": day} for row in chain(**scales)])
    with pytest.raises(OptretError, match=rf"\(quotes-2.csv, on {day}\).*lies in quotes-2.csv.*quotes.more") as error:
        build(tmp_path, "quotes")
    assert "[sources.quotes]" not in error.value.remedy

    with (tmp_path / "optret.toml").open("a") as file:
        file.write(f'[[sources.quotes.more]]\nfiles = "quotes-2.csv"\ngreeks = "vendor"\nunits = {{ {unit} }}\n')
    build(tmp_path, "quotes")
    assert query(tmp_path, "select max(strike), min(vega) from quotes").values.tolist() == [[107, pytest.approx(13.4)]]


def test_unsigned_put_deltas_are_refused(tmp_path):
    project(tmp_path, [row | {"delta": abs(row["delta"])} for row in chain()])
    with pytest.raises(OptretError, match="deltas are far from Black-Scholes"):
        build(tmp_path, "quotes")


def test_stocks_under_other_names_are_refused(tmp_path):
    project(tmp_path, [row | {"underlying": "100001"} for row in chain()])
    with pytest.raises(OptretError, match="none of the quotes has a stock price"):
        build(tmp_path, "quotes")


def test_conflicting_rows_name_both_files(tmp_path):
    write_csv(project(tmp_path, [{}]) / "quotes-2.csv", QUOTE, [{"bid": 4.8}])
    with pytest.raises(OptretError, match=r"ACME210416C00100000 on 2021-03-05, in quotes-2.csv and quotes.csv"):
        build(tmp_path, "quotes")


def test_conflicting_stock_prices_are_refused(tmp_path):
    Market(stocks=[{}, {"close": 101}]).write(tmp_path)
    with pytest.raises(OptretError, match=r"one stock and day has different rows \(ACME on 2021-03-05"):
        build(tmp_path, "stocks")


def test_repeats_and_closed_days_are_dropped_and_counted(tmp_path):
    project(tmp_path, [{}, {}, {}, {"date": date(2021, 3, 6)}])
    built = build(tmp_path, "quotes")[Node("quotes", "2021-03")]
    dropped = {"rows dropped: exchange closed": 1, "rows dropped: repeated": 2}
    assert built.notes == dropped | {"incomplete": "The data ends on 2021-03-05."}
    assert built.record.rows == 1


def test_distributions_belong_to_the_month_in_which_they_became_known(tmp_path):
    ex = {"ex_date": date(2021, 4, 6)}
    dividends = [
        ex | {"underlying": "before the data", "declare_date": date(2020, 11, 2)},
        ex | {"underlying": "twice", "declare_date": FRIDAY},
        ex | {"underlying": "twice", "declare_date": FRIDAY},
        ex | {"underlying": "twice", "declare_date": FRIDAY, "amount": 0.5},
        ex | {"underlying": "undeclared"},
        ex | {"underlying": "projected", "kind": "%"},
        ex | {"underlying": "split", "kind": "2"},
    ]
    Market(dividends=dividends, days=(FRIDAY, date(2021, 4, 9))).write(tmp_path)
    built = build(tmp_path, "dividends")
    found = {node.partition: result.preview.to_pandas() for node, result in built.items() if node.table == "dividends"}
    assert found["2021-03"][["underlying", "amount"]].values.tolist() == [["BEFORE THE DATA", 1], ["TWICE", 1.5]]
    assert list(found["2021-04"]["underlying"]) == ["UNDECLARED"]


def test_greeks_are_computed_from_the_mids_unless_the_vendors_are_asked_for(tmp_path):
    calls = [row | {"iv": 0.9} for row in chain() if row["is_call"]]
    project(tmp_path, [*calls, {"strike": 50}, {"strike": 120, "bid": 1, "ask": 0.5}])
    edit(tmp_path / "optret.toml", 'greeks = "vendor"', "")
    build(tmp_path, "quotes")
    rows = query(tmp_path, "from quotes where underlying = 'ACME' order by strike").set_index("strike")
    assert list(rows["iv"].loc[93:107]) == pytest.approx([0.35] * 15, abs=1e-6)
    assert list(rows["delta"].loc[93:107]) == pytest.approx([row["delta"] for row in calls], abs=1e-6)
    assert rows["iv"][[50, 120]].isna().all()


def test_computed_greeks_use_only_dividends_already_declared(tmp_path):
    put, _ = black_scholes(False, 98, 100, YEARS, 0, 0.35)
    quotes = [{"underlying": name, "is_call": False, "bid": put, "ask": put} for name in ("known", "unknown")]
    dividends = [
        {"underlying": name, "amount": 2, "declare_date": day, "ex_date": date(2021, 3, 22)}
        for name, day in (("known", FRIDAY), ("unknown", MONDAY))
    ]
    Market(quotes, [{"underlying": "known"}, {"underlying": "unknown"}], dividends).write(tmp_path)
    edit(tmp_path / "optret.toml", '"vendor"', '"computed"')
    build(tmp_path, "quotes")
    iv = query(tmp_path, "from quotes where underlying != 'CLOCK'").set_index("underlying")["iv"]
    assert iv["known"] == pytest.approx(0.35, abs=1e-3)
    assert black_scholes(False, 100, 100, YEARS, 0, iv["unknown"])[0] == pytest.approx(put, abs=1e-6)
