"""India's exchange: both layouts, the events that its rows show, and returns against a plain loop."""

import tomllib
from datetime import date

import duckdb
import pandas as pd
import pytest

from optret_assets.characteristics.stocks.calendar import provide_calendar
from optret_assets.errors import OptretError
from optret_assets.plan.task import Task
from optret_assets_tests.harness import SHARED, build, edit, in_process, needs_shared, plan_of, query
from optret_assets_tests.sample.bhavcopies import DAYS, EVENT, RATE, invented_rows, traded_returns, write_new, write_old

FRIDAYS = [date(2025, 10, 31), date(2025, 11, 7), date(2025, 11, 14)]
TERMS = ["formation_date", "underlying", "expiry", "is_call", "strike"]
SETTINGS = f'[market]\nname = "nse"\n[study]\nhorizon = "week"\n[sources.rates]\nconstant = {RATE}\n'


def project(folder, rows, layout="new", more=""):
    (write_new if layout == "new" else write_old)(rows, folder / "files")
    stocks = '[sources.stocks]\nfiles = "files/cm*"\n' if layout == "old" else ""
    (folder / "optret.toml").write_text(f'{SETTINGS}[sources.quotes]\nfiles = "files/*.zip"\n{stocks}{more}')
    return folder


def compared(folder, rows, formation_dates):
    """The positions that traded on every day, with both returns."""
    both = query(folder, "from option_returns").merge(traded_returns(rows, formation_dates), on=TERMS)
    assert both.ret.to_numpy() == pytest.approx(both.expected.to_numpy(), abs=1e-7)
    assert set(both.filled_days) == {0}
    return both


@pytest.fixture(scope="module")
def rows():
    return invented_rows()


@pytest.fixture(scope="module", params=["new", "old"])
def nse(request, rows, tmp_path_factory):
    """Only an id shows a new name, so the old layout has no such stock."""
    kept = rows[~rows.TckrSymb.str.endswith("NAME")] if request.param == "old" else rows
    folder = project(tmp_path_factory.mktemp(request.param), kept, request.param)
    build(folder, "option_returns", "events")
    return folder, request.param


def test_the_rows_show_the_events(nse):
    folder, layout = nse
    events = query(folder, "select underlying, event, coalesce(value::varchar, new_name) as value, date from events")
    renames = [["OLDNAME", "rename", "NEWNAME"]] if layout == "new" else []
    expected = [["BONUS", "split", "1.5"], ["M&M", "strike_cut", "20.0"], *renames, ["SPLIT", "split", "5.0"]]
    assert events.drop(columns="date").to_numpy().tolist() == expected
    assert set(events.date.dt.date) == {EVENT}
    paid = query(folder, "select underlying, kind, coalesce(amount, 0) from dividends")
    assert paid.to_numpy().tolist() == [["DEMERGE", "spinoff", 0], ["M&M", "special", 20]]


def test_positions_are_followed_across_the_events(nse, rows):
    folder, layout = nse
    both = compared(folder, rows[rows.TckrSymb != "DEMERGE"], FRIDAYS)
    across = both[both.formation_date.dt.date == FRIDAYS[0]].groupby("underlying").size()
    assert set(across.index) == {"SPLIT", "BONUS", "M&M", "CRASH", *(["OLDNAME"] if layout == "new" else [])}
    assert across.min() >= 10


def test_a_demerger_ends_the_positions_and_nothing_is_exercised(nse):
    early = f"formation_date = '{FRIDAYS[0]}' and exit_reason != 'period_end'"
    exits = query(nse[0], f"select distinct underlying, exit_reason, exit_date from option_returns where {early}")
    assert exits.to_numpy().tolist() == [["DEMERGE", "adjusted", pd.Timestamp("2025-11-03")]]


def test_prices_count_on_days_with_trades_and_open_interest_is_in_lots(nse, rows):
    quotes = query(nse[0], "from quotes where underlying = 'SPLIT'")
    given = rows.query("TckrSymb == 'SPLIT' and FinInstrmTp == 'STO'")
    assert quotes[["bid", "ask"]].isna().all(axis=None)
    assert quotes.is_european.all()
    assert (quotes.price.notna() == (quotes.volume > 0)).all()
    assert quotes.price.sum() == pytest.approx(given.ClsPric[given.TtlTradgVol > 0].sum())
    assert (quotes.contract_size == quotes.date.dt.date.map(lambda day: 500 if day < EVENT else 2500)).all()
    assert quotes.open_interest.sum() == (given.OpnIntrst / given.NewBrdLotQty).sum()
    positions = query(nse[0], "from positions where underlying = 'SPLIT'")
    assert "SPLIT25NOV1000CE" in set(positions.contract_id)
    value = positions.open_interest * positions.contract_size * positions.mid
    assert positions.dollar_open_interest.to_numpy() == pytest.approx(value.to_numpy(float))
    untraded = query(nse[0], "select distinct dropped_by from filter_verdicts where volume = 0 and not is_index")
    assert list(untraded.dropped_by) == ["volume"]


def test_explain_names_the_change_of_terms(nse):
    shown = in_process(nse[0], "explain", "M&M25NOV1000PE", "2025-10-31")
    assert "On 2025-11-04 the strike was cut by 20 INR" in shown
    assert "in INR per formation-day share" in shown


def test_a_reused_id_joins_nothing(tmp_path, rows):
    """On the event's day, one contract is withdrawn and its id goes to a new strike of the same expiry and side."""
    rows = rows[rows.TckrSymb == "OLDNAME"].pipe(lambda some: pd.concat([some, rows[rows.TckrSymb == "NEWNAME"]]))
    rows = rows.assign(TckrSymb="CALM")
    reused = (rows.StrkPric == 1000) & (rows.OptnTp == "CE") & (rows.TradDt >= EVENT)
    rows.loc[reused, "StrkPric"] = 990
    build(project(tmp_path, rows), "option_returns", "events")
    assert query(tmp_path, "from events").empty
    ledger = query(tmp_path, f"from ledger where contract_id = 'CALM25NOV1000CE' and formation_date = '{FRIDAYS[0]}'")
    assert list(ledger.is_usable) == [day < EVENT for day in ledger.date.dt.date]
    assert ledger.exit_reason.iloc[-1] == "period_end"


def test_a_dividend_that_a_source_lists_too_is_paid_once(tmp_path, rows):
    rows = rows[rows.TckrSymb == "M&M"]
    (tmp_path / "paid.csv").write_text(f"underlying,ex_date,amount\nM&M,{EVENT},20\n")
    build(project(tmp_path, rows, more='[sources.dividends]\nfiles = "paid.csv"\n'), "option_returns")
    assert len(compared(tmp_path, rows, FRIDAYS)) >= 20
    assert query(tmp_path, "from dividends").kind.item() == "special"


def test_a_special_dividend_that_cuts_no_strike_ends_no_position(tmp_path, rows):
    (tmp_path / "paid.csv").write_text(f"underlying,ex_date,amount,kind\nCRASH,{EVENT},0.5,special\n")
    more = '[sources.dividends]\nfiles = "paid.csv"\n'
    build(project(tmp_path, rows[rows.TckrSymb == "CRASH"], more=more), "option_returns")
    assert set(query(tmp_path, "from option_returns").exit_reason) == {"period_end"}


def test_an_expiry_without_trades_has_the_stocks_lot(tmp_path, rows):
    rows = rows[rows.TckrSymb == "CRASH"].copy()
    rows.loc[rows.XpryDt == rows.XpryDt.max(), ["TtlTradgVol", "TtlTrfVal"]] = 0
    build(project(tmp_path, rows, "old"), "quotes")
    assert query(tmp_path, "select distinct contract_size from quotes").contract_size.item() == 500


def test_a_sunday_session_counts_in_the_next_week(tmp_path, rows):
    sunday = rows[rows.TradDt == FRIDAYS[0]].assign(TradDt=date(2025, 11, 2), UndrlygPric=1010.0)
    build(project(tmp_path, pd.concat([rows, sunday]).query("TckrSymb == 'CRASH'")), "ledger", "market_returns")
    assert "2025-11-02" in set(query(tmp_path, "select date::varchar as day from ledger").day)
    assert [period.formation_date for period in plan_of(tmp_path).periods] == FRIDAYS
    task = Task(plan_of(tmp_path), "2025-11", duckdb.connect(), 1)
    provide_calendar(task, FRIDAYS[0], date(2025, 11, 3))
    assert task.db.sql("select friday from calendar").fetchall() == [(FRIDAYS[0],), (FRIDAYS[1],), (FRIDAYS[1],)]


def test_index_options_are_admitted_by_a_setting(tmp_path, rows):
    build(project(tmp_path, rows[rows.TckrSymb.isin(["NIFTY", "CRASH"])]), "positions", "stock_history")
    assert set(query(tmp_path, "from positions").underlying) == {"CRASH"}
    edit(tmp_path / "optret.toml", "[study]", "[sample]\nindex_options = true\n[study]")
    build(tmp_path, "positions", "stock_history")
    expiries = query(tmp_path, "select distinct expiry::varchar as day from positions where underlying = 'NIFTY'")
    assert sorted(expiries.day) == ["2025-11-25", "2025-12-30"]  # and not the weekly one
    assert set(query(tmp_path, "from stock_history").security) == {"CRASH"}


def test_init_recognises_the_market_and_another_market_refuses_the_files(tmp_path, rows):
    write_old(rows[rows.TckrSymb == "SPLIT"], tmp_path / "files")
    shown = in_process(tmp_path, "init", tmp_path / "files")
    settings = tomllib.loads((tmp_path / "optret.toml").read_text())
    assert settings["market"] == {"name": "nse"}
    assert set(settings["sources"]) == {"quotes", "stocks", "rates"}
    assert f"on {len(DAYS)} of the trading days" in shown
    assert "Mend this first" not in shown
    edit(tmp_path / "optret.toml", 'name = "nse"', "")
    with pytest.raises(OptretError, match='Set name = "nse" under'):
        plan_of(tmp_path)


@needs_shared
@pytest.mark.parametrize("layout", ["new", "old"])
def test_real_returns_equal_the_plain_loop(tmp_path, layout):
    names = ["KOTAKBANK", "ITC", "GAIL", "IDFCFIRSTB"]
    files = sorted((SHARED / "data/nse/bhavcopy").glob("*20260[12]??_*.zip"))
    rows = pd.concat(
        pd.read_csv(file, engine="pyarrow").pipe(lambda day: day[day.TckrSymb.isin(names)]) for file in files
    )
    build(project(tmp_path, rows, layout), "option_returns", "events")
    events = query(tmp_path, "select date::varchar, underlying, event, value from events").to_numpy().tolist()
    assert events == [
        ["2026-01-14", "KOTAKBANK", "split", 5],
        ["2026-02-04", "ITC", "strike_cut", 6.5],
        ["2026-02-05", "GAIL", "strike_cut", 5],
    ]
    both = compared(tmp_path, rows, [period.formation_date for period in plan_of(tmp_path).periods])
    counts = both.groupby(["underlying", both.formation_date.astype(str)]).size()
    crossings = [
        ("KOTAKBANK", "2026-01-09"),
        ("ITC", "2026-01-30"),
        ("GAIL", "2026-01-30"),
        ("IDFCFIRSTB", "2026-02-20"),
    ]
    assert min(counts[crossing] for crossing in crossings) >= 10
    assert set(query(tmp_path, "from option_returns").exit_reason) == {"period_end"}
    lots = query(tmp_path, "select distinct underlying, contract_size from positions order by all")
    assert (
        lots.to_numpy().tolist()
        == rows[["TckrSymb", "NewBrdLotQty"]]
        .drop_duplicates()
        .sort_values(["TckrSymb", "NewBrdLotQty"])
        .to_numpy()
        .tolist()
    )
