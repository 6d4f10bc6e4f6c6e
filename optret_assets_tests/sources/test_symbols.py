"""Adjusted roots, whichever column holds the contract's symbol."""

import tomllib

import pandas as pd
import pytest

from optret_assets_tests import retail
from optret_assets_tests.harness import build, in_process, query
from optret_assets_tests.sources.vendors import read

HEADER = "date,underlying,expiry,is_call,strike,bid,ask"
QUOTES = retail.chain(retail.closes()[-1:])


def symbols(quotes, root, prefix=""):
    sides = quotes.is_call.map({True: "C", False: "P"})
    return prefix + root + "210416" + sides + (quotes.strike * 1000).map("{:08}".format)


@pytest.mark.parametrize("column", ["contract_id", "root", "anything"])
def test_the_root_comes_from_any_spelling_of_the_symbol_in_any_column(tmp_path, column):
    roots = {
        "ZED2210416C00042500": "ZED2",
        "ZED2  210416C00042500": "ZED2",
        "O:ZED2210416C00042500": "ZED2",
        "ZED2210416C00042500.US": "ZED2",
        ".ZED2210416C42.5": "ZED2",
        "ZED2_041621C42.5": "ZED2",
        "zed20210416c00042500": "ZED",
        "ZED   210416C00042500": "ZED",
    }
    lines = [f"2021-03-05,ZED,2021-04-16,C,42.5,{bid},9,{symbol}" for bid, symbol in enumerate(roots)]
    rows = read(tmp_path / "a.csv", "\n".join([f"{HEADER},{column}", *lines]))
    assert [root for (root,) in rows.order("bid").select("root").fetchall()] == list(roots.values())


def test_a_column_of_symbols_may_serve_as_the_underlying(tmp_path):
    rows = read(tmp_path / "a.csv", f"{HEADER}\n2021-03-05,O:ZED2210416C00042500,2021-04-16,C,42.5,1,2")
    assert rows.select("underlying, root").fetchall() == [("ZED", "ZED2")]


def test_only_adjusted_roots_are_not_standard(tmp_path):
    cases = [
        ("ZED", "ZED", True),
        ("ZED", "ZED2", False),
        ("ZED3", None, False),
        ("R2D2", "R2D2", True),
        ("R2D2", "R2D21", False),
        ("XY4", None, True),
        ("10123", None, True),
        ("101234", "QQ", True),
    ]
    quotes = [
        QUOTES.assign(underlying=name, contract_id=symbols(QUOTES, root, "O:") if root else QUOTES.index + 100 * case)
        for case, (name, root, _) in enumerate(cases)
    ]
    rows = pd.concat(some.assign(volume=case) for case, some in enumerate(quotes))
    build(retail.write(tmp_path, rows), "quotes")
    found = query(tmp_path, "select distinct volume, is_standard from quotes order by volume")
    assert found.is_standard.tolist() == [is_standard for *_, is_standard in cases]


@pytest.mark.parametrize(
    ("names", "columns"),
    [
        ({"contract": "opra", "underlying": "tic"}, {"underlying": "tic", "root": "opra"}),
        ({"contract": "opra"}, {"underlying": "opra"}),
        ({"underlying": "root"}, {"underlying": "root"}),
    ],
)
def test_init_finds_the_symbols_of_an_unknown_layout(tmp_path, names, columns):
    quotes = QUOTES.assign(contract=symbols(QUOTES, "ACME")).drop(columns=list({"contract", "underlying"} - {*names}))
    quotes.rename(columns=names).to_csv(tmp_path / "mine.csv", index=False)
    assert "Underlyings (1): ACME." in in_process(tmp_path, "init", "mine.csv")
    assert tomllib.loads((tmp_path / "optret.toml").read_text())["sources"]["quotes"]["columns"] == columns
