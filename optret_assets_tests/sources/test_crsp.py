"""OptionMetrics, CRSP and Compustat exports, linked. The numbers are invented."""

from datetime import date

import pandas as pd
import pytest

from optret_assets.errors import OptretError
from optret_assets.sources.items import ANNUAL_ITEMS, QUARTERLY_ITEMS
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.markets import FRIDAY, MONDAY, TUESDAY, WEDNESDAY, WEEK, Market, closes, mids, write_csv

DAYS = (FRIDAY, *WEEK)
CRSP = {
    **{"permno": 10001, "dlycaldt": FRIDAY, "dlyprc": 100, "dlyret": 0.01, "dlyvol": 500, "shrout": 2000},
    **{"dlyhigh": 101, "dlylow": 99, "dlybid": 99.9, "dlyask": 100.1, "siccd": 3571, "cusip": "3783310"},
    **{"dlydelflg": "N", "sharetype": "NS", "securitytype": "EQTY", "securitysubtype": "COM", "usincflg": "Y"},
    **{"issuertype": "CORP", "primaryexch": "Q", "conditionaltype": "RW", "tradingstatusflg": "A"},
}
LINK = {"secid": "500001", "sdate": "1996-01-02", "edate": "2021-12-31", "permno": 10001, "score": 1}
COMPANY_LINK = {
    "gvkey": 1690,
    "lpermno": 10001,
    "linktype": "LU",
    "linkprim": "P",
    "linkdt": 19801212,
    "linkenddt": "E",
}
USUAL = {"gvkey": "001690", "indfmt": "INDL", "datafmt": "STD", "consol": "C", "popsrc": "D"}
ANNUAL = {
    **USUAL,
    "datadate": "2019-12-31",
    "fyear": 2019,
    "sich": 3571,
    "curcd": "USD",
    **dict.fromkeys(ANNUAL_ITEMS, 1),
}
QUARTERLY = {**USUAL, "datadate": "2020-06-30", "fyearq": 2020, "fqtr": 2, "rdq": "2020-07-28"}
QUARTERLY |= dict.fromkeys(QUARTERLY_ITEMS, 1)


def add_source(folder, name, defaults, rows):
    write_csv(folder / f"{name}.csv", defaults, rows)
    with (folder / "optret.toml").open("a") as file:
        file.write(f'[sources.{name}]\nfiles = ["{name}.csv"]\n')


def linked(folder, crsp=None, links=({},), prices=(100,) * 6, **market):
    """One call on secid 500001. CLOCK is always a common stock."""
    quotes = mids(*[(5, 0.5)] * len(prices), underlying="500001")
    Market(quotes, closes(*prices, underlying="500001"), **market).write(folder)
    crsp = [{"dlycaldt": day} for day in DAYS] if crsp is None else crsp
    add_source(folder, "crsp", CRSP, [*crsp, *({"permno": 99999, "dlycaldt": day} for day in DAYS)])
    add_source(folder, "crsp_links", LINK, [*links, {"secid": "CLOCK", "permno": 99999}])
    return folder


def verdict(folder):
    build(folder, "filter_verdicts")
    return query(folder, f"from filter_verdicts where underlying = '500001' and formation_date = '{FRIDAY}'").dropped_by


@pytest.mark.parametrize(
    "outside", [{"securitytype": "FUND"}, {"sharetype": "AD"}, {"usincflg": "N"}, {"primaryexch": "R"}, {"permno": 7}]
)
def test_a_stock_outside_the_universe_at_formation_is_dropped(tmp_path, outside):
    assert verdict(linked(tmp_path, [outside, *({"dlycaldt": day} for day in WEEK)])).tolist() == ["nonstandard"]


def test_leaving_the_universe_later_changes_nothing(tmp_path):
    linked(tmp_path, [{}, *({"dlycaldt": day, "primaryexch": "X"} for day in WEEK)])
    assert verdict(tmp_path).isna().all()
    build(tmp_path, "option_returns")
    assert query(tmp_path, "from option_returns").exit_reason.tolist() == ["period_end"]


def test_the_link_of_the_day_with_the_lowest_score_counts(tmp_path):
    crsp = [{"dlycaldt": day, "permno": permno} for day in DAYS for permno in (10001, 10002)]
    build(linked(tmp_path, crsp, [{"score": 4}, {"permno": 10002, "sdate": MONDAY, "edate": TUESDAY}]), "stocks")
    found = query(tmp_path, "from stocks where underlying = '500001' order by date").security
    assert found.tolist() == ["10001", "10002", "10002", "10001", "10001", "10001"]


def test_a_delisting_return_closes_the_option_and_the_hedge(tmp_path):
    """The last price is 100 and holders get 20% more. The call goes from 5 to 20, and half a share gains 10."""
    gone = {"dlycaldt": TUESDAY, "dlyprc": 0, "dlyret": 0.2, "dlydelflg": "Y", "tradingstatusflg": "D"}
    linked(tmp_path, [{}, {"dlycaldt": MONDAY}, gone], [{"edate": MONDAY}], prices=(100, 100))
    build(tmp_path, "option_returns")
    [row] = query(tmp_path, "from option_returns").itertuples()
    assert (row.exit_reason, row.exit_date.date()) == ("delisted", TUESDAY)
    assert (row.gain, row.ret) == pytest.approx((5, 5 / 45))


def test_a_delisting_on_a_months_first_day_finds_the_last_price(tmp_path):
    days = (date(2021, 3, 31), date(2021, 4, 1))
    Market(stocks=closes(40, underlying="500001", days=days), days=days).write(tmp_path)
    rows = [{"dlycaldt": days[0], "dlyprc": 40}, {"dlycaldt": days[1], "dlyret": -0.5, "dlydelflg": "Y"}]
    add_source(tmp_path, "crsp", CRSP, [*rows, *({"permno": 99999, "dlycaldt": day} for day in days)])
    add_source(tmp_path, "crsp_links", LINK, [{}, {"secid": "CLOCK", "permno": 99999}])
    build(tmp_path, "stocks")
    assert query(tmp_path, "from stocks where delisting_value is not null").delisting_value.tolist() == [20]


def test_a_delisting_with_a_price_and_no_return_ends_at_that_price(tmp_path):
    gone = {"dlycaldt": TUESDAY, "dlyprc": 12, "dlyret": None, "dlydelflg": "Y"}
    build(linked(tmp_path, [{}, {"dlycaldt": MONDAY}, gone], prices=(100, 100)), "stocks")
    assert query(tmp_path, "from stocks where delisting_value is not null").delisting_value.tolist() == [12]


def test_a_delisting_with_no_return_is_a_vanished_stock(tmp_path):
    gone = {"dlycaldt": TUESDAY, "dlyprc": None, "dlyret": None, "dlydelflg": "Y"}
    build(linked(tmp_path, [{}, {"dlycaldt": MONDAY}, gone], prices=(100, 100)), "option_returns")
    assert query(tmp_path, "from option_returns").exit_reason.tolist() == ["vanished"]


@pytest.mark.parametrize(("code", "amount"), [("5", 10), ("6", 0)], ids=["special dividend", "spin-off"])
def test_new_contract_terms_close_the_position_the_day_before(tmp_path, code, amount):
    """The stock rises from 100 to 102 and the call stays at 5, so the short half share loses 1."""
    linked(tmp_path, prices=(100, 101, 102, 92, 92, 92))
    distribution = {"secid": 500001, "ex_date": WEDNESDAY, "amount": amount, "declare_date": MONDAY, "distr_type": code}
    write_csv(tmp_path / "dividends.csv", distribution, [{}])
    rows = pd.read_csv(tmp_path / "quotes.csv")
    rows.assign(bid=4.5, ask=5.5).to_csv(tmp_path / "quotes.csv", index=False)  # too wide to count as frozen
    build(tmp_path, "option_returns")
    [row] = query(tmp_path, "from option_returns").itertuples()
    assert (row.exit_reason, row.exit_date.date(), row.gain) == ("adjusted", TUESDAY, pytest.approx(-1))


def test_days_that_crsp_lacks_are_refused(tmp_path):
    linked(tmp_path, links=[{"edate": MONDAY}])
    edit(tmp_path / "crsp_links.csv", "2021-12-31", str(MONDAY))
    with pytest.raises(OptretError, match=f"links to a CRSP common stock on {TUESDAY}"):
        build(tmp_path, "stocks")


def test_history_has_every_security_with_its_company(tmp_path):
    untraded = {"dlycaldt": MONDAY, "dlyhigh": None, "dlylow": None, "dlyvol": 0}
    linked(tmp_path, [{}, {}, untraded, {"permno": 10002, "usincflg": "N"}])
    others = [{"gvkey": 2, "linkprim": "C"}, {"gvkey": 1, "linktype": "LD"}, {"gvkey": 3, "linkenddt": 19990101}]
    add_source(tmp_path, "compustat_links", COMPANY_LINK, [{}, *others])
    build(tmp_path, "stock_history")
    rows = query(tmp_path, "from stock_history where security != '99999' order by security, date")
    assert rows[["security", "cusip", "sic", "shares", "high", "in_universe"]].values.tolist() == [
        ["10001", "03783310", 3571, 2e6, 101, True],
        ["10001", "03783310", 3571, 2e6, 100.1, True],
        ["10002", "03783310", 3571, 2e6, 101, False],
    ]
    assert rows.company.fillna("").tolist() == ["001690", "001690", ""]


def test_only_usual_statements_are_staged_once_each(tmp_path):
    add_source(linked(tmp_path), "compustat_links", COMPANY_LINK, [{}])
    unusual = [{"indfmt": "FS"}, {"datafmt": "SUMM_STD"}, {"consol": "P"}, {"popsrc": "I"}, {"curcd": "CAD"}]
    add_source(tmp_path, "annual", ANNUAL, [{}, {"gvkey": 1690}, *(row | {"at": 9} for row in unusual)])
    add_source(tmp_path, "quarterly", QUARTERLY, [{"fqtr": 4, "rdq": None, "atq": 9}, {}, {"fqtr": 1, "atq": 8}])
    build(tmp_path, "annual_accounts", "quarterly_accounts")
    assert query(tmp_path, "from annual_accounts")[["company", "sic", "at"]].values.tolist() == [["001690", 3571, 1]]
    assert query(tmp_path, "from quarterly_accounts")[["fqtr", "atq"]].values.tolist() == [[2, 1]]

    write_csv(tmp_path / "annual.csv", ANNUAL, [{}, {"at": 2}])
    with pytest.raises(OptretError, match=r"different rows for company 001690, datadate 2019-12-31, in annual\.csv"):
        build(tmp_path, "annual_accounts")


def test_a_gvkey_is_never_taken_for_a_secid(tmp_path):
    add_source(Market().write(tmp_path), "annual", ANNUAL, [{"gvkey": "500001"}])
    with pytest.raises(OptretError, match="cannot be matched to stocks"):
        build(tmp_path, "annual_accounts")
    edit(tmp_path / "annual.csv", "gvkey", "company")
    edit(tmp_path / "annual.csv", "500001", "F")
    build(tmp_path, "annual_accounts")
    assert query(tmp_path, "from annual_accounts").company.tolist() == ["F"]


def test_ownership_adds_first_reports_and_analysts_count_this_years_earnings(tmp_path):
    holding = {"cusip": "037833100", "rdate": "2020-12-31", "fdate": "2020-12-31", "mgrno": 1, "shares": 100}
    add_source(Market().write(tmp_path), "ownership", holding, [{}, {}, {"mgrno": 2}, {"fdate": "2021-03-31"}])
    count = {"cusip": "03783310", "statpers": "2021-02-18", "fpi": 1, "measure": "EPS", "numest": 7}
    add_source(tmp_path, "analysts", count, [{}, {"fpi": 2, "numest": 9}])
    build(tmp_path, "ownership", "analysts")
    [row] = query(tmp_path, "from ownership join analysts using (cusip)").itertuples()
    assert (row.shares, row.known_date.date(), row.analysts) == (200, date(2021, 2, 14), 7)


def test_nasdaq_volume_is_scaled_down_before_2004(tmp_path):
    days = [date(2001, 1, 31), date(2001, 2, 1), date(2003, 12, 31), date(2004, 1, 2)]
    Market(days=days).write(tmp_path)
    add_source(tmp_path, "crsp", CRSP, [{"dlycaldt": day, "dlyvol": 720} for day in days])
    add_source(tmp_path, "crsp_links", LINK, [{"edate": "9999-12-31"}])
    build(tmp_path, "stock_history")
    assert query(tmp_path, "from stock_history order by date").volume.tolist() == [360, 400, 450, 720]
