"""Markets: their settings, calendars, expiries, exercise and margins."""

from datetime import date, datetime

import pytest

from optret_assets.errors import OptretError
from optret_assets.lake.code import read_sql
from optret_assets.lake.database import connect
from optret_assets.market.calendar import NYSE, Calendar
from optret_assets.market.expiries import nominal_expiry
from optret_assets.plan.periods import holding_periods
from optret_assets.settings.operations import Compute
from optret_assets.settings.reading import read_settings
from optret_assets_tests.harness import build, edit, query
from optret_assets_tests.markets import APRIL, FRIDAY, WEDNESDAY, Market, closes, mids
from optret_assets_tests.sample.bhavcopies import black_scholes

SOURCES = '[sources.quotes]\nfiles = "q.csv"\n[sources.rates]\nconstant = 0.03\n'
EUREX = """
[market]
name = "eurex"
calendar = "XEUR"
time_zone = "Europe/Berlin"
currency = "EUR"
monthly_expiry = "second thursday"
exercise = "european"
contract_size = 10
"""
BOMBAY = Calendar("XBOM")


def settings(folder, text):
    (folder / "optret.toml").write_text(text + SOURCES)
    return read_settings(folder / "optret.toml")


def test_a_built_in_market_supplies_what_the_file_leaves_out(tmp_path):
    nse = settings(tmp_path, '[market]\nname = "nse"\nexercise = "american"\n[costs]\noption_spread = 0.02\n')
    assert (nse.market.currency, nse.market.exercise) == ("INR", "american")
    assert (nse.sample.min_mid, nse.costs.option_spread) == (0.5, 0.02)
    us = settings(tmp_path, "")
    assert (us.market.name, us.market.contract_size, us.sample.min_mid) == ("us", 100, 0.125)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "india"', "choose from us, nse.* lacks calendar, time_zone, currency"),
        ('time_zone = "Mumbai"', "market.time_zone = 'Mumbai' is not valid: write a time zone"),
        ('monthly_expiry = "fifth friday"', 'like "third friday"'),
        ("contract_size = 0", "write the shares in one contract"),
        ('curency = "EUR"', "did you mean currency"),
    ],
)
def test_a_mistake_in_the_market_is_named(tmp_path, text, message):
    with pytest.raises(OptretError, match=message):
        settings(tmp_path, f"[market]\n{text}\n")


def test_an_unknown_calendar_lists_the_known():
    with pytest.raises(OptretError, match="XBOM"):
        Calendar("NOWHERE").between(FRIDAY, FRIDAY)


def test_nominal_expiries():
    rules = ("first monday", "second thursday", "third friday", "last thursday")
    assert [nominal_expiry(rule, 2024, 2).day for rule in rules] == [5, 8, 16, 29]


def test_beyond_the_known_holidays_the_data_shows_them():
    """The year lies beyond any published list. One weekday is silent, and then a whole week."""
    weekdays = BOMBAY.between(date(2050, 1, 3), date(2050, 2, 11))
    assert len(weekdays) == 30
    assert BOMBAY.closing_time(weekdays[0]) == datetime(2050, 1, 3, 10)
    quoted = set(weekdays) - {date(2050, 1, 12), *BOMBAY.between(date(2050, 1, 24), date(2050, 1, 28))}
    traded = BOMBAY.as_traded(quoted, has_extra_sessions=True)
    assert set(weekdays) - set(traded.days) == {date(2050, 1, 12)}
    assert NYSE.as_traded({FRIDAY, WEDNESDAY, date(2021, 3, 6)}, has_extra_sessions=False).days == NYSE.days


def test_an_unscheduled_session_is_a_trading_day_but_moves_no_formation_date():
    sunday, scheduled = date(2025, 11, 9), set(BOMBAY.between(date(2025, 11, 3), date(2025, 11, 14)))
    traded = BOMBAY.as_traded(scheduled | {sunday}, has_extra_sessions=True)
    assert traded.last_trading_day(date(2025, 11, 10), 1) == sunday
    periods = holding_periods(traded, "week", scheduled | {sunday}, date(2025, 11, 1), date(2025, 11, 30))
    assert [period.formation_date.day for period in periods] == [7, 14]


def test_a_third_market_needs_only_settings(tmp_path):
    """The deep call would be exercised before the dividend if it were American."""
    monthly = {"expiry": date(2021, 4, 8), "contract_size": 10, "strike": 80}
    quotes = mids(*[(20.1, 0.99)] * 3, *[(18.1, 0.99)] * 3, **monthly)
    quotes += [monthly | {"expiry": APRIL, "strike": 100}, monthly | {"contract_size": 100, "strike": 100}]
    dividend = {"ex_date": WEDNESDAY, "amount": 2}
    Market(quotes, closes(100, 100, 100, 98, 98, 98), [dividend]).write(tmp_path)
    edit(tmp_path / "optret.toml", "[study]", f"{EUREX}[study]")
    build(tmp_path, "option_returns")
    verdicts = query(tmp_path, f"from filter_verdicts where underlying = 'ACME' and formation_date = '{FRIDAY}'")
    assert list(verdicts.dropped_by.fillna("")) == ["", "nonstandard", "expiry"]
    assert query(tmp_path, f"from positions where formation_date = '{FRIDAY}'").dollar_open_interest.item() == 20100
    assert query(tmp_path, "from option_returns").exit_reason.item() == "period_end"
    edit(tmp_path / "optret.toml", "european", "american")
    build(tmp_path, "option_returns")
    assert query(tmp_path, "from option_returns").exit_reason.item() == "exercise"


def test_an_admitted_index_option_is_european(tmp_path):
    """This put is cheaper than an American one could be."""
    price, delta = black_scholes(-1, 100, 104, (APRIL - FRIDAY).days / 365, 0.12, rate=0.05)
    quotes = [
        {"underlying": name, "is_call": False, "strike": 104, "bid": price - 0.05, "ask": price + 0.05}
        for name in ("SPX", "OEX")
    ]
    Market(quotes, [{"underlying": "SPX"}, {"underlying": "OEX"}], rate=0.05).write(tmp_path)
    edit(tmp_path / "optret.toml", '"vendor"', '"computed"\n[sample]\nindex_options = true')
    build(tmp_path, "quotes")
    found = query(tmp_path, "from quotes where is_index and is_standard").set_index("underlying")
    assert found.is_european.to_dict() == {"OEX": False, "SPX": True}
    assert found.loc["SPX", ["iv", "delta"]].tolist() == pytest.approx([0.12, delta])
    assert not found.iv["OEX"] > 0.115


def test_a_declared_cut_in_the_strikes_is_followed(tmp_path):
    """The contract at 100 becomes the one at 95, and a new one is listed at 100."""
    before, after = mids(*[(5, 0.5)] * 3), mids(None, None, None, *[(5.5, 0.5)] * 3, strike=95)
    after += mids(None, None, None, *[(3, 0.3)] * 3)
    dividend = {"ex_date": WEDNESDAY, "amount": 5, "kind": "special"}
    Market(before + after, closes(100, 100, 100, 95, 95, 95), [dividend]).write(tmp_path)
    (tmp_path / "events.csv").write_text(f"date,underlying,strike_cut\n{WEDNESDAY},ACME,5\n")
    edit(tmp_path / "optret.toml", "[study]", '[sources.events]\nfiles = "events.csv"\n[study]')
    build(tmp_path, "option_returns")
    [row] = query(tmp_path, "from option_returns").itertuples()
    assert (row.exit_reason, row.filled_days, row.gain) == ("period_end", 0, pytest.approx(0.5))


def margins(rule, is_call, strike, iv=0.2, **parameters):
    db = connect(Compute().machine)
    terms = f"{is_call} as is_call, {strike} as strike, {iv}::double as iv, 0.4 as delta, 100 as spot, 3 as mid"
    dates = "date '2021-01-01' as formation_date, date '2021-03-15' as expiry"
    db.sql(f"select 'x' as contract_id, {dates}, {terms}").to_table("positions")
    return db.sql(read_sql(f"market/{rule}_margins"), params=parameters or None).df().iloc[0]


@pytest.mark.parametrize(("is_call", "strike", "margin"), [(True, 105, 35), (True, 150, 30), (False, 80, 28)])
def test_cboes_short_margin(is_call, strike, margin):
    assert margins("cboe", is_call, strike).short_margin == margin


@pytest.mark.parametrize(
    ("side", "iv", "move", "raised"), [(1, 0.2, 0.142, 0.3), (-1, 0.6, -6 * 0.6 * (2 / 252) ** 0.5, 0.75)]
)
def test_the_scenario_margin(side, iv, move, raised):
    keys = {"price_scan": 0.142, "volatility_scan": 0.1, "exposure_margin": 0.035, "hedge_margin": 0.2}
    found = margins("scenario", side == 1, 105, iv, **keys)
    loss = black_scholes(side, 100 * (1 + move), 105, 0.2, raised, 0)[0] - black_scholes(side, 100, 105, 0.2, iv, 0)[0]
    assert [found.long_margin, found.short_margin] == pytest.approx([3 + 8, loss + 3.5 + 8])
