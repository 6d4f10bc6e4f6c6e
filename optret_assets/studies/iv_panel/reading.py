"""The study's files, under its own column names or those of the public data set that they seem to come from."""

from typing import Literal

from duckdb import DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.plan.task import Task
from optret_assets.settings.sources import FileSource
from optret_assets.settings.studies.iv_panel import DESCRIBING, REALIZED_DAYS
from optret_assets.sources.direct import read_files
from optret_assets.sources.fields import Field, Source
from optret_assets.sources.layouts import Layout
from optret_assets.studies.files import matching
from optret_assets.studies.iv_panel import tables
from optret_assets.studies.iv_panel.names import ASSET, DATE, FOLDER, MARKET, NAME, REALIZED, TARGET
from optret_assets.studies.iv_panel.settings import settings

VOLATILITIES = (TARGET, MARKET, *REALIZED)
POINTS = {"points": 1, "decimal": 0.01}
PLAUSIBLE = (2, 500)  # for the median of a volatility, in points; a wrong unit moves it a hundredfold
FIELDS = (
    Field(DATE, "date", "value"),
    Field(ASSET, "id", "value"),
    *(
        Field(column.name, "number", "column", POINTS if column.name in VOLATILITIES else {})
        for column in (tables.IMPLIED, *tables.OWN, tables.VIX)
    ),
)
PUBLIC = Layout(
    "options-IV-SP500",
    signature=("symbol", "strikes_spread", "calls_contracts_traded", "expirations_number", "hv_20"),
    columns={
        ASSET: "symbol",
        DATE: "date",
        TARGET: "atm_iv",
        "call_volume": "calls_contracts_traded",
        "put_volume": "puts_contracts_traded",
        "call_oi": "calls_open_interest",
        "put_oi": "puts_open_interest",
        "total_contracts": "contracts_number",
        "maturity_count": "expirations_number",
        "strike_dispersion": "strikes_spread",
        **{name: f"hv_{days}" for name, days in zip(REALIZED, REALIZED_DAYS, strict=True)},
        MARKET: "vix",
    },
)


def read_panel(task: Task, key: Literal["files", "unlabelled"]) -> DuckDBPyRelation:
    """The rows of the files that this setting names, with the columns of `iv_panel`."""
    project, own = task.project, settings(task.project)
    patterns, described, fields = getattr(own, key), {name: getattr(own, name) for name in DESCRIBING}, FIELDS
    if key == "unlabelled":
        fields = tuple(field for field in FIELDS if field.name != TARGET)
        for name in ("columns", "units"):
            described[name] = {field: value for field, value in described[name].items() if field != TARGET}
    source = Source("iv_panel", fields, DATE, section=f"[studies.{NAME}]")
    files = matching(project, patterns, f"studies.{NAME}.{key}")
    found = read_files(task.db, source, files, [PUBLIC], FileSource(files=patterns, **described))
    (found if key == "files" else found.select(f"*, null::double as {TARGET}")).create_view("file_rows")
    task.store(f"{FOLDER}/from_files")
    rows = task.db.table("from_files")
    _check_keys(task, rows)
    _check_units(rows, key)
    return rows


def _check_keys(task: Task, rows: DuckDBPyRelation) -> None:
    repeated = rows.aggregate(f"{DATE}, {ASSET}, count(*) as n").filter("n > 1").order(f"{DATE}, {ASSET}").limit(1)
    for day, asset, count in repeated.fetchall():
        query = f"select distinct file from file_rows where {DATE} = ? and {ASSET} = ? order by file"
        files = " and ".join(file for (file,) in task.db.execute(query, [day, asset]).fetchall())
        raise OptretError(
            f"{asset} has {count} different rows for {day} in {files}.", "Keep one row for each asset and date."
        )


def _check_units(rows: DuckDBPyRelation, key: str) -> None:
    [found] = rows.aggregate(", ".join(f"median({name})" for name in VOLATILITIES)).fetchall()
    medians, (low, high) = dict(zip(VOLATILITIES, found, strict=True)), PLAUSIBLE
    if wrong := [name for name, median in medians.items() if median is not None and not low <= median <= high]:
        units = ", ".join(f'{name} = "{"decimal" if medians[name] < low else "points"}"' for name in wrong)
        raise OptretError(
            f"The median of {wrong[0]} in `{key}` is {medians[wrong[0]]:.3g}, which is no yearly volatility in points.",
            f"If the unit is the cause, set units = {{ {units} }} under [studies.{NAME}].",
        )
