"""`optret pull` against a real PostgreSQL server. One file, so that one server is started."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pandas as pd
import psycopg
import pyarrow.parquet
import pytest
from filelock import FileLock

from optret_assets.cli import pulling
from optret_assets.errors import OptretError
from optret_assets.project import ProjectFolder
from optret_assets.sources.wrds import download, server
from optret_assets.sources.wrds.tables import TABLES
from optret_assets_tests.harness import build, command, optret, plan_of, query
from optret_assets_tests.sources.wrds.account import PASSWORD, USER
from optret_assets_tests.sources.wrds.library import (
    DELISTED,
    ENTRANT,
    FUND,
    LEAVER,
    MONTHS,
    ORDINARY,
    SP500,
    UNLINKED,
    VIX,
    WITHOUT_OPTIONS,
    permno,
)

MONTHLY = ("quotes", "stocks", "surface", "crsp")


def fetched_months(outcomes, source="quotes"):
    return list(outcomes[source])


def logins(account):
    return account.cluster.log().count(f"connection authorized: user={USER}")


def refusals(account):
    return account.cluster.log().count("password authentication failed")


# What is pulled


def test_a_pulled_project_equals_one_that_reads_the_exported_tables(up_to_date, exported):
    sources = (f'[sources.{table.source}]\nfiles = "export/{table.name}.parquet"\n' for table in TABLES)
    (exported / "optret.toml").write_text("".join(sources))
    for folder in (exported, up_to_date.folder):
        build(folder, "option_returns", "characteristics")
    for table in ("positions", "option_returns", "characteristics"):
        ours, theirs = (
            query(f, f"from {table} order by formation_date, contract_id") for f in (up_to_date.folder, exported)
        )
        assert len(ours) > 100
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)

    returns = query(up_to_date.folder, "from option_returns")
    formed = returns.groupby("underlying").formation_date.agg(lambda days: sorted(set(days.dt.strftime("%Y-%m"))))
    assert not {str(FUND), str(UNLINKED), str(SP500)} & set(formed.index)
    assert formed[str(LEAVER)][-1] == "2014-12"
    assert formed[str(ENTRANT)] == ["2015-02"]
    assert "delisted" in set(returns[returns.underlying == str(DELISTED)].exit_reason)


def test_only_the_universe_and_the_indices_are_pulled(pulled):
    assert pulled.notices == []
    for source, indices in (("quotes", {SP500}), ("stocks", {SP500, VIX}), ("surface", set())):
        assert pulled.parts(source) == MONTHS
        assert pulled.values(source, "secid") & {FUND, UNLINKED, SP500, VIX, ORDINARY} == {ORDINARY, *indices}
    assert permno(FUND) not in pulled.values("crsp", "permno")
    assert {WITHOUT_OPTIONS, permno(UNLINKED)} <= pulled.values("crsp", "permno")


def test_rows_outside_the_universe_stay_for_holding_periods_and_look_backs(pulled):
    assert LEAVER in pulled.values("quotes", "secid", part="2015-01")
    assert ENTRANT in pulled.values("quotes", "secid", part="2014-11")
    delisting = pulled.rows("crsp", "dlycaldt, dlyret", f"dlydelflg = 'Y' and permno = {permno(DELISTED)}")
    assert delisting == [(date(2015, 1, 15), -0.3)]


def test_the_server_leaves_out_the_rows_that_nothing_reads(pulled):
    assert pulled.rows("quotes", "distinct cp_flag, exdate - date < 100", f"secid = {SP500}") == [("P", True)]
    assert pulled.values("surface", "days", where="abs(delta) < 50") == {30, 91, 182, 273, 365}
    assert pulled.values("surface", "abs(delta)", where="days = 60") == {50}
    assert max(pulled.values("surface", "abs(delta)")) == 50
    assert pulled.values("annual", "datafmt") == {"STD"}
    assert pulled.values("analysts", "fpi") == {"1"}
    with pulled.cluster.connect("wrds") as connection:
        holdings = pd.DataFrame(connection.execute("select cusip, rdate, shares from tfn.s34 where fdate = rdate"))
    totals = holdings.groupby([0, 1], as_index=False).sum()
    assert len(totals) < len(holdings)
    assert pulled.rows("ownership", "cusip, rdate, shares") == list(totals.itertuples(index=False, name=None))


def test_the_look_back_is_13_months_of_options_and_50_of_stocks(account):
    account.alter(
        f"""
        insert into crsp_all.dsf_v2 (permno, dlycaldt)
            select {permno(ORDINARY)}, generate_series('2010-01-15'::date, '2014-10-15', '1 month');
        insert into optionm_all.opprcd2014 (secid, date)
            select {ORDINARY}, generate_series('2014-01-15'::date, '2014-10-15', '1 month');
        """
    )
    account.configure('[study]\nstart = "2015-03"')
    account.pull()
    assert [account.parts(source)[0] for source in ("quotes", "crsp")] == ["2014-02", "2011-01"]


def test_a_month_arrives_in_chunks_over_one_connection(account, pulled, monkeypatch):
    monkeypatch.setattr(server, "CHUNK_BYTES", 200_000)
    before = logins(account)
    account.pull()
    assert logins(account) == before + 1
    assert account.contents() == pulled.contents()
    assert pyarrow.parquet.read_metadata(account.folder / "wrds/quotes/2015-01.parquet").num_row_groups > 2


def test_the_connection_cannot_write(account):
    with server.Server(ProjectFolder.open(account.folder).settings.wrds, print) as connection:
        values = {"columns": psycopg.sql.SQL("1 into temporary copied"), "relation": psycopg.sql.SQL("optionm.zerocd")}
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
            connection.rows("whole", **values)


def test_text_and_missing_values_survive(up_to_date):
    up_to_date.alter(
        """
        insert into optionm_all.distrd (secid, ex_date, amount, distr_type)
        values (1, '1900-01-02', 'NaN', E'a,"b\\n'), (2, null, 0.1::float8 + 0.2, '%')
        """
    )
    up_to_date.pull()
    found = up_to_date.rows("dividends", "secid, ex_date, amount, distr_type", "secid < 3")
    assert found == [(1, date(1900, 1, 2), None, 'a,"b\n'), (2, None, 0.1 + 0.2, "%")]


def test_a_source_with_files_of_its_own_is_not_pulled(account):
    account.configure('[sources.rates]\nconstant = 0.01\n[sources.crsp]\nfiles = "mine.csv"\n[study]\nend = "2014-11"')
    account.alter("drop schema crsp_all cascade")
    assert not {"rates", "crsp"} & account.pull().keys()
    assert "every security is pulled" in account.notices[0]
    assert {FUND, UNLINKED} <= account.values("quotes", "secid")
    assert fetched_months(account.pull()) == []


# Updating


def test_a_second_pull_fetches_only_the_whole_tables_and_touches_no_file(up_to_date, capsys):
    before = up_to_date.stamps()
    up_to_date.alter("update comp_all.funda set gvkey = gvkey where fyear % 2 = 0")  # changes the order of the rows
    pulling.pull(up_to_date.folder, None)
    said = capsys.readouterr().out
    assert "quotes: up to date" in said
    assert "annual: 1 fetched, 0 changed" in said
    assert up_to_date.stamps() == before


def test_pulling_in_steps_equals_pulling_at_once(account, pulled):
    account.configure('[study]\nend = "2015-01"')
    account.pull()
    assert ENTRANT not in account.values("quotes", "secid")
    # A finished month is not read again, so this must not arrive.
    account.alter(f"update optionm_all.opprcd2014 set best_bid = 0 where secid = {ORDINARY}")
    account.configure()
    account.pull()
    assert account.contents() == pulled.contents()
    assert fetched_months(account.pull()) == []


def test_where_crsp_ends_first_the_pull_stops_and_later_completes_that_month(account, pulled):
    account.alter(
        """
        create table later as select * from crsp_all.dsf_v2 where dlycaldt > '2015-02-13';
        delete from crsp_all.dsf_v2 where dlycaldt > '2015-02-13';
        """
    )
    account.pull()
    assert account.notices == ["The pull stops at 2015-02-13, the last day of crsp.dsf_v2."]
    assert max(account.values("quotes", "date")) == date(2015, 2, 13)
    account.alter("insert into crsp_all.dsf_v2 table later")
    assert account.pull()["crsp"] == {"2015-02": "changed", "2015-03": "changed"}
    assert account.contents() == pulled.contents()


def test_a_revised_span_is_fetched_on_request(up_to_date):
    before = up_to_date.stamps()
    up_to_date.alter("update optionm_all.opprcd2015 set best_bid = 0 where date = '2015-01-20'")
    pulling.pull(up_to_date.folder, "2014-12:2015-01")
    assert [name for name, stamp in up_to_date.stamps().items() if stamp != before[name]] == ["quotes 2015-01"]
    assert up_to_date.values("quotes", "best_bid", where="date = '2015-01-20'") == {0}


@pytest.mark.parametrize("span", ["2015", "2015-13", "2015-02:2015-01", "2015-01:", "", "2031-01"])
def test_a_bad_span_is_refused(up_to_date, span):
    with pytest.raises(OptretError, match=r"not a span of months|No month to fetch again"):
        pulling.pull(up_to_date.folder, span)


def test_a_lost_or_damaged_file_is_fetched_again(up_to_date, pulled):
    (up_to_date.folder / "wrds/quotes/2014-12.parquet").unlink()
    (up_to_date.folder / "wrds/quotes/2015-01.parquet").write_bytes(b"PAR1")
    assert fetched_months(up_to_date.pull()) == ["2014-12", "2015-01"]
    assert up_to_date.contents() == pulled.contents()


def test_a_second_pull_at_the_same_time_is_refused(up_to_date):
    with FileLock(up_to_date.folder / "wrds/.lock"), pytest.raises(OptretError, match="Another pull"):
        up_to_date.pull()


# Interruptions


def test_a_killed_pull_resumes(account, pulled):
    with account.stalling() as stalled, subprocess.Popen(command("pull", "--project", account.folder)) as process:
        try:
            stalled()
        finally:
            process.kill()
    assert account.parts("quotes") == MONTHS[:3]
    leftover = account.folder / "wrds/quotes/.2015-02.parquet.0.tmp"
    leftover.write_bytes(b"PAR1")
    outcomes = account.pull()
    assert [fetched_months(outcomes, source) for source in MONTHLY] == [MONTHS[3:], [], MONTHS, []]
    assert account.contents() == pulled.contents()
    assert not leftover.exists()


def interrupted(account, interrupt, notify=None):
    """Pull, and call `interrupt(pid)` in the middle of a month."""
    notify = notify or account.notices.append
    with ThreadPoolExecutor() as pool, account.stalling() as stalled:
        running = pool.submit(download.pull, ProjectFolder.open(account.folder), (), notify, lambda *_: None)
        interrupt(stalled())
    return running.result()


def test_a_dropped_connection_costs_only_its_month(account, pulled, monkeypatch):
    monkeypatch.setattr(server, "CHUNK_BYTES", 100_000)
    before = logins(account)
    interrupted(account, lambda pid: account.alter(f"select pg_terminate_backend({pid}, 60000)"))
    [notice] = account.notices
    assert "Trying again" in notice
    assert logins(account) == before + 2
    assert account.contents() == pulled.contents()


def test_a_server_that_comes_back_is_waited_for(account, pulled):
    stopped = threading.Event()

    def stop(pid):
        account.cluster.stop()
        stopped.set()

    def notify(notice):
        stopped.wait(120)
        account.notices.append(notice)
        if len(account.notices) == 3:
            account.cluster.start()

    interrupted(account, stop, notify)
    assert "Connection refused" in account.notices[-1]
    assert account.contents() == pulled.contents()


def test_a_server_that_stays_away_is_given_up(account):
    try:
        with pytest.raises(OptretError, match=r"Gave up .* after 8 attempts.*Run `optret pull` again"):
            interrupted(account, lambda pid: account.cluster.stop())
        with pytest.raises(OptretError, match=r"Could not connect to 127\.0\.0\.1"):
            account.pull()
    finally:
        account.cluster.start()
    assert account.parts("quotes") == MONTHS[:3]


def test_a_password_that_is_refused_on_reconnecting_is_not_tried_again(account):
    before = refusals(account)
    expire = f"alter role {USER} password 'another'; commit; select pg_terminate_backend({{}}, 60000)"
    with pytest.raises(OptretError, match="refused the login"):
        interrupted(account, lambda pid: account.alter(expire.format(pid)))
    assert refusals(account) == before + 1


# Licences and changed tables


def test_denied_and_absent_optional_tables_are_skipped_and_tried_again(account, pulled):
    account.alter(
        """
        revoke select on tfn_all.s34, crsp.ccmxpf_lnkhist, optionm_all.vsurfd2015 from public;
        revoke usage on schema comp from public;
        alter schema ibes rename to hidden;
        """
    )
    account.pull()
    assert "Skipped ownership. Your account may not read tfn.s34." in account.notices
    assert "Skipped analysts. The server has no table ibes.statsum_epsus." in account.notices
    for source in ("surface", "compustat_links", "annual", "quarterly", "ownership", "analysts"):
        assert account.parts(source) == ["empty"]
        assert account.rows(source) == []
    account.configure('[study]\nend = "2014-11"')
    build(account.folder, "characteristics")
    assert len(query(account.folder, "from characteristics")) > 20
    account.configure()

    account.alter(
        """
        grant select on tfn_all.s34, crsp.ccmxpf_lnkhist, optionm_all.vsurfd2015 to public;
        grant usage on schema comp to public;
        alter schema hidden rename to ibes;
        """
    )
    account.pull()
    assert account.contents() == pulled.contents()


@pytest.mark.parametrize("code", ["insufficient_privilege", "raise_exception"])
def test_a_view_whose_guard_refuses_only_rows_is_skipped_before_any_download(account, code):
    account.alter(
        f"""
        create function tfn.guard() returns boolean language plpgsql as 'begin raise {code}; end';
        create or replace view tfn.s34 as select * from tfn_all.s34 where tfn.guard();
        """
    )
    account.configure('[study]\nend = "2014-11"')
    with account.cluster.connect(account.database) as connection:
        connection.execute("select 1 from tfn.s34 where false")
    notices = []
    download.pull(
        ProjectFolder.open(account.folder), (), lambda n: notices.append((n, account.stamps())), lambda *_: None
    )
    assert notices == [("Skipped ownership. Your account may not read tfn.s34.", {})]
    assert account.parts("ownership") == ["empty"]


def test_a_source_that_is_switched_off_is_neither_pulled_nor_read_and_takes_along_what_it_links(account):
    account.alter("drop schema crsp_all cascade")
    account.configure('[sources]\nsurface = false\n[study]\nend = "2014-11"')
    with pytest.raises(OptretError, match=r"write crsp = false under \[sources\]"):
        account.pull()
    account.configure('[sources]\nsurface = false\ncrsp = false\n[study]\nend = "2014-11"')
    pulled_sources = {"quotes", "stocks", "dividends", "rates", "factors"}
    assert account.pull().keys() == pulled_sources
    assert {entry.source for entry in plan_of(account.folder).manifest.entries} == pulled_sources


def test_a_lost_licence_or_an_emptied_table_wipes_nothing(up_to_date):
    before = up_to_date.stamps()
    up_to_date.alter("revoke usage on schema tfn from public; truncate comp_all.funda")
    up_to_date.pull()
    assert up_to_date.notices == [
        "Skipped ownership. Your account may not read tfn.s34. Its earlier files stay.",
        "comp.funda gave no rows. The earlier download stays.",
    ]
    assert up_to_date.stamps() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("revoke select on crsp_all.dsf_v2 from public", r"may not read crsp\.dsf_v2.*\[sources\.crsp\]"),
        ("drop view optionm.distrd", r"no table optionm\.distrd"),
        ("truncate optionm_all.opprcd2014, optionm_all.opprcd2015", r"opprcdYYYY has no rows"),
        ("update crsp_all.dsf_v2 set sharetype = '10'", "links no secid to a US common stock"),
        (
            "alter view optionm.opprcd2015 rename best_offer to best_offr",
            r"opprcd2015 is not as expected: it has no column best_offer \(it has best_offr\)",
        ),
        (
            "drop view optionm.zerocd; create view optionm.zerocd as select date::text, rate from optionm_all.zerocd;"
            "grant select on optionm.zerocd to public",
            "date is text, not a date; it has no column days",
        ),
    ],
)
def test_a_problem_with_a_needed_table_is_named_before_any_download(account, change, message):
    account.alter(change)
    with pytest.raises(OptretError, match=message):
        account.pull()
    assert account.stamps() == {}


def test_a_changed_optional_table_is_named_and_skipped(up_to_date):
    up_to_date.alter("alter view comp.fundq rename rdq to announced")
    assert "quarterly" not in up_to_date.pull()
    assert "comp.fundq is not as expected: it has no column rdq." in up_to_date.notices[0]


def test_a_study_outside_the_servers_dates_is_refused(account):
    account.configure('[study]\nstart = "2016-01"')
    with pytest.raises(OptretError, match="runs from 2014-11 to 2015-03-31"):
        account.pull()


# Logging in


def test_a_wrong_password_is_tried_once_and_shown_nowhere(account, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "wr0ng-horse-battery")
    before = refusals(account)
    result = optret("pull", "--project", account.folder, stdin=subprocess.DEVNULL)
    assert result.returncode == 1
    assert f"refused the login of {USER}: password authentication failed" in result.stderr
    assert refusals(account) == before + 1
    assert "horse" not in result.stdout + result.stderr
    assert "Traceback" not in result.stderr


def test_the_password_file_serves_and_its_password_is_written_nowhere(account, monkeypatch, tmp_path, capfd, caplog):
    (tmp_path / "pgpass").write_text(f"127.0.0.1:{account.cluster.port}:*:{USER}:{PASSWORD}\n")
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.delenv("PGPASSWORD")
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    monkeypatch.setenv("PGUSER", USER)
    account.configure('[study]\nend = "2014-11"', login='sslmode = "disable"')
    with caplog.at_level("DEBUG"), caplog.at_level("DEBUG", "psycopg"):
        pulling.pull(account.folder, None)
    assert account.parts("quotes") == ["2014-11"]
    assert PASSWORD not in "".join(capfd.readouterr()) + caplog.text
    assert not any(PASSWORD.encode() in path.read_bytes() for path in account.folder.rglob("*") if path.is_file())


def test_a_missing_password_or_user_is_explained(account, monkeypatch):
    monkeypatch.delenv("PGPASSWORD")
    with pytest.raises(OptretError, match=r"No password was found for researcher.*\.pgpass"):
        account.pull()
    account.configure(login="")
    with pytest.raises(OptretError, match="No WRDS user name"):
        account.pull()


def test_by_default_no_password_goes_to_a_server_without_encryption(account):
    account.configure(login=f'user = "{USER}"')
    with pytest.raises(OptretError, match="does not support SSL"):
        account.pull()


def test_a_project_without_an_account_is_told_how_to_add_one(tmp_path):
    (tmp_path / "optret.toml").write_text('[sources.quotes]\nfiles = "q.csv"\n[sources.rates]\nconstant = 0.0\n')
    with pytest.raises(OptretError, match=r"no \[wrds\] table"):
        pulling.pull(tmp_path, None)
