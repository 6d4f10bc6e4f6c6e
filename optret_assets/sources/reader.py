"""The one reader: files that share a header become typed rows in optret's units, in a folder per month."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from optret_assets.errors import OptretError
from optret_assets.lake.database import literally
from optret_assets.lake.table import quote
from optret_assets.sources.fields import TYPES, Field, Source
from optret_assets.sources.headers import DAMAGED, Matcher, Reading

FILE_COLUMN = "optret_file"
# Parquet types that need no parsing as a kind of field, or at least no detour through text.
INTEGERS = ("BIGINT", "INTEGER")
READY = {"date": ("DATE",), "id": INTEGERS, "count": INTEGERS}
NUMBERS = ("DOUBLE", *INTEGERS)
A_DATE = 'a date. Where day and month could be swapped, say which is which: date_format = "%m/%d/%Y"'
EXPECTED = {
    "date": A_DATE,
    "open_date": A_DATE,
    "number": "a number. Write it with a decimal point and no other separator",
    "count": "a whole number. Write it with no separator",
    "side": "call or put. Write C, call or true for a call, and P, put or false for a put",
    "distribution": "a kind of distribution. Write regular, special, spinoff, split or OptionMetrics' code",
}


def split_by_month(
    db: DuckDBPyConnection, matcher: Matcher, reading: Reading, files: Mapping[Path, str], folder: Path
) -> None:
    """Read `files` (paths, and their names in the project) once, and write `folder/month=YYYY-MM/*.parquet`."""
    try:
        _copy(db, matcher, reading, files, folder)
    except duckdb.OutOfMemoryException as error:
        raise OptretError("Reading the sources ran out of memory.", "Raise `memory_gb` under [compute].") from error
    except duckdb.Error as error:
        if len(files) == 1:
            raise _explain(error, matcher, reading, *files.values()) from error
        # Not every error names its file, so find the first that fails alone.
        for index, (path, name) in enumerate(files.items()):
            split_by_month(db, matcher, reading, {path: name}, folder / f"alone-{index}")
        raise OptretError(
            f"The files from {next(iter(files.values()))} on share a header but not their column types.",
            "Export them again with the same types.",
        ) from error


def raw_columns(source: Source) -> dict[str, str]:
    """The names and types of the scanned rows."""
    return {field.name: TYPES[field.kind] for field in source.fields} | {"vendor_greeks": "boolean"}


def _copy(db: DuckDBPyConnection, matcher: Matcher, reading: Reading, files: Mapping[Path, str], folder: Path) -> None:
    rows = _open(db, reading, list(files))
    rows.create_view("vendor_rows")
    db.register("names", pa.table({"path": [str(path) for path in files], "file": list(files.values())}))
    columns = [(f"vendor_rows.{quote(name)}", str(kind)) for name, kind in zip(rows.columns, rows.types, strict=True)]
    used = [columns[position][0] for position in reading.positions.values()]
    is_blank = " and ".join(f"as_text({name}::varchar) is null" for name in used)
    fields = ", ".join(f"{_parsed(field, reading, columns)} as {quote(field.name)}" for field in matcher.source.fields)
    db.execute("set variable date_format = $format", {"format": matcher.settings.date_format or "%Y%m%d"})
    db.execute(
        f"""
        copy (
            with parsed as (
                select names.file, {fields}, {reading.vendor_greeks} as vendor_greeks
                from vendor_rows
                inner join names on vendor_rows.{FILE_COLUMN} = names.path
                where case when {is_blank} then false else true end
            ),
            dated as (select *, {matcher.source.dated_by} as known_date from parsed)
            select *, strftime(known_date, '%Y-%m') as month from dated
        ) to $folder (format parquet, compression zstd, partition_by (month), overwrite_or_ignore)
        """,
        {"folder": _made(folder)},
    )


def _made(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    return str(folder)


def _open(db: DuckDBPyConnection, reading: Reading, paths: list[Path]) -> DuckDBPyRelation:
    header = reading.header
    shared = f"filename = '{FILE_COLUMN}', hive_partitioning = false"
    parameters: dict[str, object] = {"paths": [literally(path) for path in paths]}
    if header.delimiter is None:
        return db.sql(f"from read_parquet($paths, union_by_name = true, {shared})", params=parameters)
    parameters |= {
        "columns": {f"column{index}": "varchar" for index in range(len(header.names))},
        "delimiter": header.delimiter,
        "skip": header.lines_above,
        "compression": "gzip" if paths[0].suffix.lower() == ".gz" else "none",
    }
    return db.sql(
        f"""from read_csv($paths, auto_detect = false, header = true, columns = $columns, delim = $delimiter,
            quote = '"', escape = '"', skip = $skip, compression = $compression, {shared})""",
        params=parameters,
    )


def _parsed(field: Field, reading: Reading, columns: list[tuple[str, str]]) -> str:
    """SQL for one field. A value that does not parse stops the scan, and is reported under the field's name."""
    if field.name not in reading.positions:
        return f"cast(null as {TYPES[field.kind]})"
    column, kind = columns[reading.positions[field.name]]
    is_numeric = field.kind in ("number", "count")
    cell = column if is_numeric and kind in NUMBERS else f"{column}::varchar"
    if is_numeric and reading.header.delimiter == ";":
        cell = f"replace({cell}, ',', '.')"
    value = f"as_{field.kind}({cell}, '{field.name}')"
    if kind in READY.get(field.kind, ()):
        is_ready = f"{column} between '1900-01-01' and '2200-12-31'" if kind == "DATE" else f"{column} is not null"
        value = f"case when {is_ready} then {column}::{TYPES[field.kind]} else {value} end"
    if field.need == "value":
        value = f"coalesce({value}, unreadable('{field.name}', ''))"
    if field.name in reading.divisors:
        value = f"{value} / {reading.divisors[field.name]!r}::double"
    return value


def _explain(error: duckdb.Error, matcher: Matcher, reading: Reading, name: str) -> OptretError:
    message = str(error)
    if unreadable := re.search(r'\{"field":.*\}', message):
        found = json.loads(unreadable[0])
        column = reading.header.names[reading.positions[found["field"]]].strip()
        if not found["value"]:
            return OptretError(f"{name} has a row with no {column}.", "Fill it in or remove the row.")
        kind = next(field.kind for field in matcher.source.fields if field.name == found["field"])
        expected, remedy = EXPECTED[kind].split(". ")
        return OptretError(f"{name} has {found['value']!r} in column {column}, which is not {expected}.", f"{remedy}.")
    if "format specifier" in message:
        return OptretError(
            f"date_format = {matcher.settings.date_format!r} is not a date format.", 'Write it like "%m/%d/%Y".'
        )
    if "No space left" in message or "Could not write" in message:
        return OptretError(f"The rows of {name} could not be stored: the disk is full.", "Free space and run again.")
    line = re.search(r"on Line: (\d+)", message)
    if line and (counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message)):
        return OptretError(
            f"{name} is truncated or damaged: line {line[1]} has {counts[2]} fields, and the header has {counts[1]}.",
            "Mend or remove that line, or fetch the file again.",
        )
    if "invalid state" in message:
        return OptretError(
            f"{name} mixes Windows and Unix line endings, or has a stray quote.",
            "Save it again with one kind of ending.",
        )
    if line and "unicode" in message.lower():
        return OptretError(f"{name} is not UTF-8 text at line {line[1]}.", "Save it as UTF-8.")
    return OptretError(f"{name} is truncated or damaged ({message.splitlines()[0].rstrip('.')}).", DAMAGED)
