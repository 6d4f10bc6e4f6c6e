import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import build, edit, in_process, plan_of, published, query, stale
from optret_assets_tests.markets import APRIL, MONDAY, TUESDAY, Market, closes, mids
from optret_assets_tests.sample.reference import black_scholes

TERMS = "underlying = 'AAA', expiry = 2021-06-18, is_call = true, strike = 90"


def test_corrections_touch_their_months_and_no_file_and_can_be_undone(desk, built_desk):
    plan_of(desk)
    files = {path: path.read_bytes() for path in desk.glob("**/*.csv")}
    (desk / "corrections.toml").write_text(
        f"""\ufeff
        [[quotes]]
        where = {{ date = 2021-04-09, {TERMS} }}
        set = {{ bid = 12, ask = 12.25 }}
        clear = ["iv"]
        reason = "A stale quote"

        [[quotes]]
        where = {{ date = 2021-04-21 }}
        remove = true
        """
    )
    assert "quotes/2021-04-09.csv corrected" in in_process(desk, "status")
    assert "2021-03" not in {node.split()[-1] for node in stale(desk)}
    assert str(max(plan_of(desk).data_days)) == "2021-04-20"
    build(desk, "quotes")
    row = query(desk, "from quotes where date = '2021-04-09' and contract_id = 'AAA210618C00090000'").iloc[0]
    assert (row.bid, row.ask, row.isna().iv) == (12, 12.25, True)
    assert len(query(built_desk, "from quotes")) - len(query(desk, "from quotes")) == 36
    assert files == {path: path.read_bytes() for path in files}
    (desk / "corrections.toml").unlink()
    build(desk, "quotes")
    assert published(desk) == published(built_desk)


def test_a_corrected_price_gets_its_own_greeks_unless_they_are_given(tmp_path):
    Market(mids(*[(5, 0.5)] * 3), closes(100, 100, 100)).write(tmp_path)
    mid, delta = black_scholes(True, 100, 100, (APRIL - MONDAY).days / 365, 0, 0.6)
    (tmp_path / "corrections.toml").write_text(
        f"[[quotes]]\nwhere = {{ date = {MONDAY} }}\nset = {{ bid = {mid - 0.1}, ask = {mid + 0.1} }}\n"
        f"[[quotes]]\nwhere = {{ date = {TUESDAY} }}\nset = {{ ask = 5.5, iv = 0.4 }}"
    )
    build(tmp_path, "quotes")
    found = query(tmp_path, "from quotes where underlying = 'ACME' order by date")
    assert list(found.iv) == pytest.approx([0.35, 0.6, 0.4], abs=0.002)
    assert list(found.delta) == pytest.approx([0.5, delta, 0.5], abs=0.002)


def test_a_corrected_date_moves_its_row_to_that_month(tmp_path):
    dividends = [{"ex_date": "2021-04-09"}, {"ex_date": MONDAY, "underlying": "OTHER"}]
    Market(mids(*[(5, 0.5)] * 6), closes(*[100] * 6), dividends).write(tmp_path)
    text = """[[dividends]]\nwhere = { underlying = "ACME" }\nset = { ex_date = 2021-03-09, kind = "special" }"""
    (tmp_path / "corrections.toml").write_text(text)
    build(tmp_path, "option_returns")
    assert query(tmp_path, "from dividends").kind.tolist() == ["special", "regular"]
    assert query(tmp_path, "from option_returns").exit_reason.item() == "adjusted"


def test_every_where_is_about_the_vendors_rows_in_any_source(tmp_path):
    Market(mids((5, 0.5)), closes(100)).write(tmp_path)
    (tmp_path / "annual.csv").write_text("company,datadate,fyear,at,ni,prcc_f\nACME,2020-12-31,2020,10,1,50\n")
    edit(tmp_path / "optret.toml", "[sources.rates]", "[sources.annual]\nfiles = 'annual.csv'\n[sources.rates]")
    (tmp_path / "corrections.toml").write_text(
        "[[annual]]\nwhere = { ni = 1 }\nset = { ni = 2, at = 11 }\n[[annual]]\nwhere = { ni = 1 }\nset = { at = 12 }"
    )
    build(tmp_path, "annual_accounts")
    assert query(tmp_path, 'select ni, "at" from annual_accounts').values.tolist() == [[2, 12]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[stocks]]\nwhere = { underlying = "x\' or 1=1 --" }\nremove = true',
            r"\[\[stocks\]\] number 1 .* matches no row",
        ),
        ("[[stocks]]\nwhere = { date = '2021-03-05' }\nremove = true", "Write a date without quotes"),
        ("[[stocks]]\nwhere = { date = 2021-03-05 }\nset = { close = nan }", "close = nan"),
        ("[[stocks]]\nwhere = { date = 2021-03-05 }\nset = { price = 1 }", "names the field 'price'.*close"),
        ("[[stocks]]\nwhere = { date = 2021-03-05 }", "needs either `remove = true`"),
        ("[[stocks]]\nwhere = { date = 2021-03-05 }\nremove = true\nset = { close = 1 }", "needs either"),
        ("[[stocks]]\nwhere = { date = 2021-03-05 }\nclear = ['date']", "clears date"),
        ("[[stocks]]\nwhere = { close = 100 }\nset = { date = 0202-03-31 }", "Write a date"),
        ("[[stocks]]\nwhere = { close = 100 }\nset = { underlying = ' ' }", "Write text"),
        ("[[dividends]]\nwhere = { amount = 1 }\nclear = ['ex_date']", "clears ex_date"),
        ("[[stocks]]\nremove = true", "needs a table `where`"),
        ("[stocks]\nremove = true", r"Begin each correction with \[\[stocks\]\]"),
        ("[[rates]]\nremove = true", "'rates', which is no source. Choose from quotes, stocks"),
        ("[[stocks]\n", "not valid TOML"),
    ],
)
def test_a_bad_correction_is_refused_and_changes_nothing(tmp_path, text, message):
    Market(mids((5, 0.5)), closes(100)).write(tmp_path)
    manifest = plan_of(tmp_path).project.lake / "manifest.json"
    before = manifest.read_bytes()
    (tmp_path / "corrections.toml").write_text(text)
    with pytest.raises(OptretError, match=message):
        plan_of(tmp_path)
    assert manifest.read_bytes() == before
