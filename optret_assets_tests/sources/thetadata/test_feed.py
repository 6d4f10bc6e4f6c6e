"""`optret pull` against a stand-in for ThetaData's terminal."""

import os
import shutil
import socket
from contextlib import closing
from datetime import date
from itertools import count
from unittest import mock

import dagster as dg
import pytest

from optret_assets.errors import OptretError
from optret_assets.graph.build import definitions_for
from optret_assets.project import ProjectFolder
from optret_assets.sources.downloading import retrying
from optret_assets.sources.thetadata import download, terminal
from optret_assets_tests.harness import build, edit, in_process, plan_of, query
from optret_assets_tests.retail import DAYS
from optret_assets_tests.sources.thetadata.stand_in import (
    HEADERS,
    OPEN_INTEREST,
    QUOTES,
    STOCKS,
    TICKERS,
    Request,
    StandIn,
    Subscriber,
    open_on,
)

NOT_IN_PLAN = 403, "Requesting an option endpoint requiring a value subscription, but you only have a FREE one."
NO_DATA = 472, "No data found for your request"


def march(day):
    return date(2021, 3, day)


@pytest.fixture
def feed(tmp_path, monkeypatch):
    with closing(StandIn()) as stand_in:
        monkeypatch.setattr(download, "today_in_new_york", lambda: stand_in.today)
        monkeypatch.setattr(retrying, "FIRST_WAIT", 0.0001)
        subscriber = Subscriber(stand_in, tmp_path / "my project")
        subscriber.configure()
        yield subscriber


def as_if_at_once(feed):
    """The files that one pull gives, with nothing in its way."""
    other = Subscriber(feed.terminal, feed.folder.with_name("other"))
    other.folder.mkdir()
    shutil.copy(feed.folder / "optret.toml", other.folder)
    feed.terminal.override, feed.terminal.edit = lambda request: None, lambda request, day, rows: rows
    other.pull()
    return other.contents()


# What is pulled


def test_the_pulled_files_give_returns_with_no_other_setting(feed):
    feed.configure(["acme", "NA", "BRK-B", "CON", "ACME"])
    with pytest.raises(OptretError, match="Nothing has been pulled"):
        plan_of(feed.folder)
    said = in_process(feed.folder, "pull")
    assert "quotes: 8 fetched, 8 changed" in said
    assert "covers 2021-02-19 to 2021-03-19" in said
    assert len(feed.terminal.requests) == 3 * 2 * len(TICKERS)
    build(feed.folder, "option_returns")
    returns = query(feed.folder, "from option_returns")
    assert set(returns.underlying) == set(TICKERS)
    assert returns.formation_date.nunique() == 4
    assert returns.ret.abs().max() < 0.05


def test_a_day_has_the_open_interest_of_its_morning_and_the_later_of_two_reports(feed):
    def twice(request, day, rows):
        early = [row.replace("T17:15", "T16:15").replace(",5,2,", ",4,2,") for row in rows]
        adjusted = [row.replace('"ACME"', '"ACME1"').replace(",5,2,", ",3,2,") for row in rows]
        return rows + early + adjusted if request.path == QUOTES else rows

    feed.terminal.edit = twice
    feed.pull()
    rows = feed.rows("quotes", "date, strike, open_interest, volume")
    assert len(rows) == 10 * len(DAYS)
    assert all((counted, volume) == (open_on(day, strike), 5) for day, strike, counted, volume in rows)


def test_each_day_fetches_only_the_day_before_and_changes_no_earlier_row(feed):
    feed.terminal.today = march(17)
    feed.pull()
    assert feed.days()[-1] == march(16)
    assert feed.pull() == []
    before = feed.rows("quotes")
    feed.terminal.today = march(18)
    feed.terminal.edit = lambda request, day, rows: [row.replace(",5,2,", ",6,2,") for row in rows]
    assert feed.pull() == [Request(path, "ACME", march(17), march(17)) for path in (STOCKS, QUOTES, OPEN_INTEREST)]
    assert (feed.rows("quotes", where="date < '2021-03-17'"), feed.notices) == (before, [])


def test_an_added_ticker_gets_its_history_with_a_notice_and_a_removed_one_keeps_its_own(feed):
    feed.pull()
    feed.configure(["NA"])
    assert {request.symbol for request in feed.pull()} == {"NA"}
    assert feed.days(where="underlying = 'NA'") == feed.days(where="underlying = 'ACME'") == DAYS
    [notice] = feed.notices
    assert "new or changed rows: NA (21 days from 2021-02-19 to 2021-03-19)" in notice


def test_a_revised_month_is_fetched_on_request_and_loses_nothing(feed):
    feed.pull()
    before = feed.contents()
    feed.pull(["2021-02", "2021-03"])
    assert (feed.contents(), feed.notices) == (before, [])
    counts = feed.rows("quotes", "date, strike, open_interest")
    feed.terminal.edit = lambda request, day, rows: [r.replace(",5,2,", ",6,2,") for r in rows if day != march(3)]
    feed.terminal.override = lambda request: NOT_IN_PLAN if request.path == OPEN_INTEREST else None
    feed.pull(["2021-03"])
    assert feed.days(where="volume = 5") == [*DAYS[:6], march(3)]
    assert feed.rows("quotes", "date, strike, open_interest") == counts
    assert "new or changed rows: ACME (14 days" in feed.notices[-1]
    with pytest.raises(OptretError, match="No month to fetch again"):
        feed.pull(["2020-01"])


def test_a_lost_or_damaged_file_is_fetched_again_and_a_lost_receipt_costs_nothing(feed):
    feed.pull()
    before, folder = feed.contents(), feed.folder / "thetadata"
    (folder / "stocks/2021-02_ACME.parquet").unlink()
    (folder / "quotes/2021-03_ACME.parquet").write_bytes(b"PAR1")
    (folder / "quotes/.finished/2021-02_ACME.json").unlink()
    assert [(r.path, r.first.month) for r in feed.pull()] == [(STOCKS, 2), (QUOTES, 3), (OPEN_INTEREST, 3)]
    assert feed.contents() == before


def test_a_source_with_files_of_its_own_is_not_pulled(feed):
    feed.configure(own='open_interest = false\n[sources.stocks]\nfiles = "mine.csv"')
    assert {request.path for request in feed.pull()} == {QUOTES}


# Missing rows


def test_a_recent_day_without_rows_is_asked_for_again_and_an_old_one_is_not(feed):
    feed.terminal.edit = lambda request, day, rows: [] if request.path == QUOTES and day.day in (3, 19) else rows
    feed.configure(start="2021-03-01")
    feed.pull()
    assert feed.notices == [
        "There are no rows of quotes for ACME (2021-03-03).",
        "There are no rows of quotes for ACME (2021-03-19) yet. The next pull asks again.",
    ]
    feed.terminal.edit = lambda request, day, rows: rows
    assert feed.pull() == [Request(path, "ACME", march(19), march(19)) for path in (QUOTES, OPEN_INTEREST)]
    assert feed.days() == [day for day in DAYS[6:] if day != march(3)]


@pytest.mark.parametrize("reply", [NO_DATA, (200, ""), "header", (400, "Invalid symbol")])
def test_an_unknown_ticker_is_named_and_holds_up_no_other(feed, reply):
    def unknown(request):
        if request.symbol == "TYPO":
            return (200, HEADERS[request.path] + "\n") if reply == "header" else reply
        return None

    feed.terminal.override = unknown
    feed.configure(["TYPO"])
    with pytest.raises(OptretError, match="No ticker could be pulled"):
        feed.pull()
    feed.configure(["TYPO", "ACME"])
    feed.pull()
    assert feed.days() == DAYS
    assert feed.notices
    assert all("TYPO" in notice and "ACME" not in notice for notice in feed.notices)


@pytest.mark.parametrize("status", [400, 570, 200])
def test_a_terminal_that_gives_one_day_at_a_time_is_asked_for_each(feed, status):
    if status == 200:
        feed.terminal.edit = lambda request, day, rows: rows if day == request.first else []
    else:
        feed.terminal.override = lambda request: (status, "Too much") if request.first < request.last else None
    feed.pull()
    assert (feed.notices, feed.contents()) == ([], as_if_at_once(feed))


# Plans


def test_a_plan_without_open_interest_goes_on_and_an_upgrade_leaves_its_months_alone(feed):
    feed.terminal.override = lambda request: NOT_IN_PLAN if request.path == OPEN_INTEREST else None
    feed.terminal.today = march(17)
    assert [request.path for request in feed.pull()].count(OPEN_INTEREST) == 2
    [notice] = feed.notices
    assert "The plan has no open interest (403 Requesting" in notice
    assert "open_interest = false" in notice
    feed.terminal.override, feed.terminal.today = lambda request: None, march(22)
    feed.pull()
    assert (feed.days(), {len(row) for row in feed.rows("quotes")}) == (DAYS, {8})
    feed.pull(["2021-03"])
    assert feed.days(where="open_interest > 0") == DAYS[6:]


@pytest.mark.parametrize("status", [403, 471])
def test_a_plan_without_old_history_is_pulled_from_its_first_day(feed, status):
    feed.terminal.override = lambda request: (status, "Too old") if request.first < date(2021, 2, 24) else None
    feed.configure(["ACME", "NA"], start="2012-06-01")
    assert len(feed.pull()) < 50
    assert feed.days() == feed.days("stocks") == feed.days(where="open_interest > 0") == DAYS[3:]
    assert [notice.partition(" (")[0] for notice in feed.notices] == [
        f"The plan has no {subject} before 2021-02-24" for subject in ("stock prices", "quotes")
    ]
    assert "set start = 2021-02-24" in feed.notices[0]


def test_a_day_that_the_plan_gives_later_is_awaited(feed):
    feed.terminal.override = lambda request: NOT_IN_PLAN if request.last == march(19) else None
    feed.pull()
    assert feed.days() == DAYS[:-1]
    assert "quotes for ACME (2021-03-19) yet" in feed.notices[-1]


def test_a_plan_without_quotes_is_an_error(feed):
    feed.terminal.override = lambda request: NOT_IN_PLAN if request.path == QUOTES else None
    with pytest.raises(OptretError, match="The plan has no quotes: the terminal answered 403 Requesting"):
        feed.pull()


def test_requests_keep_to_the_rate_even_when_they_are_tried_again(feed, monkeypatch):
    clock, times = [0.0], []
    monkeypatch.setattr(terminal, "monotonic", lambda: clock[0])
    monkeypatch.setattr(terminal, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + seconds))
    feed.terminal.override = lambda request: times.append(clock[0]) or ((429, "") if len(times) == 2 else None)
    edit(feed.folder / "optret.toml", "requests_per_minute = 6000000", "")
    feed.pull()
    assert times == [0, 3, 6, 9, 12, 15, 18]


# Faults


@pytest.mark.parametrize("fault", [(429, "Slow down"), (474, "Disconnected"), (571, "Starting"), "cut"])
def test_a_passing_fault_is_tried_again(feed, fault):
    numbers = count()
    feed.terminal.override = lambda request: fault if next(numbers) in (1, 2) else None
    feed.pull()
    assert ["Trying again" in notice for notice in feed.notices] == [True, True]
    assert feed.contents() == as_if_at_once(feed)


def test_a_terminal_that_dies_is_given_up_and_the_next_pull_resumes(feed):
    feed.terminal.override = lambda request: (
        "cut" if (request.path, request.first.month) == (OPEN_INTEREST, 3) else None
    )
    with pytest.raises(OptretError, match=r"Gave up .* after 8 attempts.*Run `optret pull` again"):
        feed.pull()
    assert feed.days() == DAYS[:6]
    leftover = feed.folder / "thetadata/quotes/.2021-03_ACME.parquet.0.tmp"
    leftover.write_bytes(b"PAR1")
    feed.terminal.override = lambda request: None
    assert [(request.path, request.first.month) for request in feed.pull()] == [(QUOTES, 3), (OPEN_INTEREST, 3)]
    assert (leftover.exists(), feed.notices, feed.contents()) == (False, [], as_if_at_once(feed))


def test_a_terminal_that_is_not_running_is_named_at_once(feed):
    with socket.socket() as bound:  # the port is this test's own, and nothing listens on it
        bound.bind(("127.0.0.1", 0))
        edit(feed.folder / "optret.toml", f"port = {feed.terminal.server_port}", f"port = {bound.getsockname()[1]}")
        with pytest.raises(OptretError, match=r"does not answer at 127\.0\.0\.1:\d+\. Start the terminal"):
            feed.pull()
    assert feed.notices == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((404, "Not \x1b[2Jfound"), r"answered /v3/stock/history/eod with 404 Not \[2Jfound\. Check that"),
        ((302, ""), "with 302"),
        ((200, "<html>\n<p>Hello</p>"), "is not as expected: .*close.* It begins: <html> <p>Hello"),
        ((200, f"{HEADERS[STOCKS]}\n2021-02-19T17:15:00,,1,1,1,high,1,1,1,1,1,1,1,1,1,1"), "not as expected.*high"),
    ],
)
def test_another_server_or_another_format_is_explained(feed, reply, message):
    feed.terminal.override = lambda request: reply
    with pytest.raises(OptretError, match=message):
        feed.pull()
    assert feed.contents() == {}


def test_a_proxy_in_the_environment_is_not_used(feed, monkeypatch):
    with closing(StandIn()) as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert feed.pull()
        assert proxy.requests == []


# Settings and the schedule


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        *(({"tickers": [ticker]}, "write a ticker") for ticker in ("../up", "A&end_date=1", "A,B", "*", "", "A\n")),
        ({"tickers": [1234]}, "thetadata.tickers = 1234 is not valid"),
        ({"tickers": []}, "thetadata.tickers"),
        ({"own": 'host = "127.0.0.1/x?"'}, "thetadata.host"),
        ({"own": "[wrds]"}, "only one of them"),
        ({"own": '[market]\nname = "nse"'}, "United States only"),
        ({"own": "[sources]\nquotes = false"}, "sources.quotes cannot be switched off"),
        ({"own": "[sources]\nstock = false"}, "did you mean stocks"),
    ],
)
def test_a_bad_setting_is_refused(feed, changes, message):
    feed.configure(**changes)
    with pytest.raises(OptretError, match=message):
        ProjectFolder.open(feed.folder)


def test_a_start_after_the_newest_day_is_refused(feed):
    feed.configure(start="2021-03-22")
    with pytest.raises(OptretError, match="no trading day from start = 2021-03-22 to 2021-03-19"):
        feed.pull()


def test_the_schedule_is_daily_in_new_york_and_its_job_pulls(feed):
    with mock.patch.dict(os.environ):
        definitions = definitions_for(feed.folder)
        schedule = definitions.resolve_schedule_def("daily_update")
        assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 7 * * 2-6", "America/New_York")
        assert len(schedule.evaluate_tick(dg.build_schedule_context()).run_requests) == 1
        assert definitions.resolve_job_def(schedule.job_name).execute_in_process(op_selection=["pull"]).success
    assert feed.days() == DAYS
