"""No command writes over the project's own files."""

import pytest

from optret_assets.errors import OptretError
from optret_assets_tests.harness import in_process

SETTINGS = """
[sources.quotes]
files = "chains/*/*.csv"
[[sources.quotes.more]]
files = "../vendor/late"
[sources.stocks]
files = "closes.csv"
[sources.rates]
constant = 0.01
[models.estimators]
mine = "code/mine.py"
[studies.iv-panel]
files = "panel/**/*.parquet"
"""
ONE = "(select 1 as a, 2 as b)"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    names = ["chains/KO/1.csv", "closes.csv", "code/mine.py", "issued/week/pls/2020-01-03.parquet", "lake/x/1.parquet"]
    for name in (*(f"é [1]/{name}" for name in names), "vendor/late/2.csv", "vendor/PEP/3.csv"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("x\n1\n")
    (home / "é [1]/optret.toml").write_text(SETTINGS)
    (home / "é [1]/chains/PEP").symlink_to(home / "vendor/PEP")
    (home / "shortcut").symlink_to(home / "é [1]/issued")
    in_process(home / "é [1]", "sql", "select 1")  # the first query leaves a note of the studies' years
    return home


@pytest.fixture
def sql(home, monkeypatch):
    monkeypatch.chdir(home / "é [1]")
    monkeypatch.setenv("HOME", str(home))
    return lambda query: in_process(home / "é [1]", "sql", query)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "query",
    [
        *(
            f"copy {ONE} to '{path}'"
            for path in (
                *("issued/week/pls/2020-01-03.parquet", "lake/x/new.parquet", "closes.csv", "optret.toml"),
                *("corrections.toml", "characteristics/x.sql", "code/mine.py", "wrds/x", ".dagster/history/runs.db"),
                "thetadata/x",
                *("chains/KO/new.csv", "chains/../closes.csv", "~/é [1]/closes.csv", "../shortcut/week/x.parquet"),
                *("../vendor/late/new.csv", "../vendor/PEP/3.csv", "../vendor/PEP/new.csv", "panel/a/b/c.parquet"),
            )
        ),
        "COPY /* to 'x' */ (select 'é' similar to 'x') TO -- here\n closes.csv WITH CSV HEADER",
        f'copy {ONE} to "closes.csv" (format csv)',
        f"copy {ONE} to 'clo'\n'ses.csv'",
        f"set variable name = 'closes'; copy {ONE} to (getvariable('name') || '.csv')",
        f"copy {ONE} to '.' (partition_by a, overwrite)",
        f"copy {ONE} to '..' (per_thread_output, overwrite)",
        f"copy {ONE} to 'chains/NEW' (per_thread_output)",
        f"copy {ONE} to 'out' (per_thread_output, filename_pattern '../chains/KO/x')",
        f"copy (pivot {ONE} on a using sum(b)) to 'closes.csv'",
        f"with done as (copy {ONE} to 'closes.csv') select 1; select 2",
        f"explain analyze copy {ONE} to 'closes.csv'",
        f"prepare p as copy {ONE} to 'closes.csv'; execute p",
        f"prepare p as copy {ONE} to ?; execute p('closes.csv')",
        f"prepare p as copy {ONE} to (getvariable('x')); set variable x = 'closes.csv'; execute p",
        "export database 'lake/dump' (format parquet)",
        "import database 'dump'",
        "attach 'issued/week/pls/new.parquet' as other (type duckdb)",
        "attach 'duckdb:lake/x.db'",
        "set log_query_path = 'closes.csv'; select 1",
        "pragma enable_profiling; set profiling_output = 'lake/manifest.json'; select 1",
        "call enable_logging(storage_path = 'issued/log.csv'); select 1",
        "set temp_directory = 'issued'",
        f"set home_directory = '.'; copy {ONE} to '~/closes.csv'",
    ],
)
def test_a_statement_that_would_write_there_is_refused(home, sql, query):
    before = contents(home)
    with pytest.raises(OptretError, match=r"would change|has been locked|single quotes|cannot check|out of the folder"):
        sql(query)
    assert contents(home) == before


@pytest.mark.parametrize(
    ("query", "written"),
    [
        (f"copy {ONE} to 'mine.csv'", "mine.csv"),
        ("copy (from 'closes.csv') to \"chains/KO/notes.parquet\"", "chains/KO/notes.parquet"),
        (f"set threads = 1; set timezone = 'Asia/Tokyo'; copy {ONE} to '~/lake.json'", "../lake.json"),
        (f"copy {ONE} to 'parts' (partition_by a, filename_pattern 'p')", "parts/a=1/p0.csv"),
        (f"prepare p as copy (pivot {ONE} on a in (1) using sum(b)) to 'p.csv'; execute p", "p.csv"),
        (f"create table t as {ONE}; export database 'dump'", "dump/t.csv"),
        (f"attach 'mine.db' as lake; create table t as {ONE}; create table lake.t as from t", "mine.db"),
    ],
)
def test_other_paths_can_be_written(home, sql, query, written):
    sql(query)
    assert (home / "é [1]" / written).stat().st_size > 0


def test_reading_those_files_and_naming_a_column_copy_are_no_writes(sql):
    assert sql("create table t (x int); copy t from 'closes.csv'; select x as copy from t;") == "copy\n1\n"


def test_forecast_refuses_such_an_output(home):
    with pytest.raises(OptretError, match=r'would change the source files "closes.csv"'):
        in_process(home / "é [1]", "forecast", "--output", home / "é [1]/closes.csv")
