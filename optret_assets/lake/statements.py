"""What a user's SQL would write. DuckDB's own access rules cannot allow a folder to be read and not written.

DuckDB splits the text into statements and tokens, and works out each path. Only the place of a path is found here.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from optret_assets.errors import OptretError

# These name files that DuckDB writes unasked, turn such output on, or change what `~` stands for.
LOCKED_SETTINGS = r"(^|_)(log|logging|profile|profiling|directory|directories|lock|allowed)(_|$)"
# With one of these options, `copy` fills a folder.
FOLDER_OPTIONS = {"partition", "partition_by", "per_thread_output", "file_size_bytes"}
FOLDER_OPTIONS |= {"row_groups_per_file", "batches_per_file"}
QUOTE_IT = "Write the path in single quotes."


class Target(NamedTuple):
    """A file that is written, or a folder under which any file may be written or removed."""

    path: Path
    is_folder: bool = False


def tokens_of(sql: str) -> list[str]:
    """Each token with the space after it, and no comments."""
    text, found = sql.encode(), duckdb.tokenize(sql)  # its offsets are in bytes
    spans = pairwise([*(start for start, _ in found), len(text)])
    return [
        " " * len(text[start:end]) if kind == duckdb.token_type.comment else text[start:end].decode()
        for (start, end), (_, kind) in zip(spans, found, strict=True)
    ]


def lock_output_settings(db: DuckDBPyConnection) -> None:
    """From now on, no statement can send a log or a profile to a file. The other settings stay free."""
    free = db.execute("select list(name) from duckdb_settings() where not regexp_matches(name, ?)", [LOCKED_SETTINGS])
    db.execute("set allowed_configs = ?", free.fetchone())
    db.execute("set lock_configuration = true")


def targets(db: DuckDBPyConnection, statement: duckdb.Statement) -> Iterator[Target]:
    """All that one statement would write. `copy` may stand inside `with`, `explain` or `prepare`."""
    tokens = tokens_of(statement.query)
    words = [token.strip().strip('"').lower() for token in tokens]
    if "import_database" in words or ("import", "database") in pairwise(words):
        raise OptretError("`import database` runs statements that optret cannot check.", "Read its files with `from`.")
    for index, (word, following) in enumerate(pairwise(words)):
        if (word, following) == ("export", "database"):
            path = next(token for token in tokens[index:] if token.rstrip().endswith(("'", "$")))
            yield Target(_path(db, path), is_folder=True)
        elif word == "copy" and following != "from" and (start := _after_to(words, index)):
            if words[start] == "(" and statement.type == duckdb.StatementType.PREPARE:
                raise OptretError("The file that a prepared `copy` writes must be known beforehand.", QUOTE_IT)
            end = _end_of_path(words, start)
            yield Target(_path(db, "".join(tokens[start:end])), _fills_folder(words[end:]))
    if statement.type == duckdb.StatementType.ATTACH:
        yield Target(_local(_plan(db, statement.query)["info"]["path"]))
    elif statement.type in (duckdb.StatementType.EXPLAIN, duckdb.StatementType.PREPARE) and "attach" in words:
        raise OptretError("`attach` cannot be explained or prepared here.", "Make it a statement of its own.")


def _outside_brackets(words: list[str], start: int) -> Iterator[int]:
    """The places from `start` on that no further bracket encloses, up to the end of the one that encloses `start`."""
    depth = 0
    for index in range(start, len(words)):
        if words[index] == "(":
            depth += 1
        elif words[index] == ")":
            depth -= 1
        if depth < 0:
            return
        if depth == 0:
            yield index


def _after_to(words: list[str], start: int) -> int | None:
    return next((index + 1 for index in _outside_brackets(words, start) if words[index] == "to"), None)


def _end_of_path(words: list[str], start: int) -> int:
    """A path is an expression in brackets, a text that may go on in the next line, or names with dots between."""
    end = next(_outside_brackets(words, start)) + 1
    while end < len(words) and ("." in (words[end - 1], words[end]) or words[end][:1] in ("'", "")):
        end += 1
    return end


def _fills_folder(options: list[str]) -> bool:
    for option, value in pairwise(word for word in options if word):
        if option in ("filename_pattern", "file_extension") and not re.fullmatch(r"'[^/\\]*'", value):
            raise OptretError(f"`{option}` could lead out of the folder.", "Give it a text without slashes.")
    return not FOLDER_OPTIONS.isdisjoint(options)


def _path(db: DuckDBPyConnection, written: str) -> Path:
    return _local(_plan(db, f"copy (select 1) to {written} (format csv)")["file_path"])


def _plan(db: DuckDBPyConnection, sql: str) -> Any:
    [(serialized,)] = db.execute("select system.main.json_serialize_plan(?)", [sql]).fetchall()
    result = json.loads(serialized)
    if result["error"]:
        raise OptretError(f"The file that the query would write is not clear: {result['error_message']}.", QUOTE_IT)
    return result["plans"][0]


def _local(path: str) -> Path:
    """DuckDB takes `~x` for the home folder and then x, and a database's path may begin with its kind."""
    path = re.sub(r"^(duckdb:|sqlite:)?(file:(//(localhost)?)?(?=/))?", "", path, flags=re.IGNORECASE)
    return Path(f"{Path.home()}{path[1:]}" if path.startswith("~") else path)
