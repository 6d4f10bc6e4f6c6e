"""The four kinds of file that the study reads, and the checks of their rows."""

from duckdb import DuckDBPyConnection

from optret_assets.errors import OptretError
from optret_assets.project import ProjectFolder
from optret_assets.sources.direct import read_files
from optret_assets.sources.fields import Field, Source
from optret_assets.sources.layouts import Layout
from optret_assets.studies.files import matching
from optret_assets.studies.vix.design import TENORS
from optret_assets.studies.vix.settings import settings

INDICES = ("spvxsp", "spvix2me", "spvix3me", "spvix4me", "spvxmp", "spvix6me")
CURVE = tuple(f"{name}{tenor}" for name in ("ln_v", "roll") for tenor in range(1, TENORS + 1))
DATE = Field("date", "date", "value")
FIELDS = {
    "settlements": (DATE, Field("contract", "text"), Field("expiry", "date"), Field("settle", "number", "column")),
    "prices": (DATE, Field("symbol", "text"), *(Field(name, "number") for name in ("close", "vix", "spy", "tlt"))),
    "indices": (DATE, *(Field(name, "number", "column") for name in INDICES)),
    "features": (
        DATE,
        *(Field(name, "number", "column") for name in ("ln_vix", *CURVE)),
        *(Field(name, "number") for name in ("ln_spy", "ln_tlt")),
    ),
}
CBOE = Layout(
    "Cboe futures history",
    signature=("trade date", "futures"),
    columns={"date": "trade date", "contract": "futures"},
    date_order="mdy",
    has_spare_delimiters=True,
)


def read(db: DuckDBPyConnection, project: ProjectFolder, key: str) -> None:
    """Make the table `incoming_<key>`. It is empty if the setting names no files."""
    setting, named = f"studies.vix.{key}", getattr(settings(project), key)
    source = Source(f"vix_{key}", FIELDS[key], section=f"[{setting}]")
    columns = ", ".join(f"{name} {kind}" for name, kind in source.columns.items())
    db.execute(f"create table incoming_{key} ({columns}, file varchar)")
    for group in named.groups if named else ():
        rows = read_files(
            db, source, matching(project, group.files, setting), ([CBOE] if key == "settlements" else []), group
        )
        rows.select(*source.columns, "file").insert_into(f"incoming_{key}")


def drop_repeats(db: DuckDBPyConnection, table: str, key: str) -> None:
    """Leave one row for each value of the columns `key`, and no column `file`. Rows that disagree are refused."""
    distinct = f"select * exclude (file), min(file) as file from {table} group by all"
    db.execute(f"create or replace table {table} as {distinct}")
    groups = db.table(table).aggregate(f"concat_ws(', ', {key}) as id, name_files(list(file)), count(*) as n", key)
    for which, files, _ in groups.filter("n > 1").order("id").limit(1).fetchall():
        raise OptretError(f"Two rows for {which} disagree, in {files}.", "Remove the wrong one.")
    db.execute(f"alter table {table} drop column file")


def refuse(db: DuckDBPyConnection, table: str, condition: str, fault: str, remedy: str) -> None:
    """Name the first row for which the condition holds, if there is one."""
    for file, day in db.table(table).filter(condition).order("date, file").select("file, date").limit(1).fetchall():
        raise OptretError(f"{file} has {fault} on {day}.", remedy)
