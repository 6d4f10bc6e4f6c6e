"""The macros that parse cells. Each takes time to load and only the reader calls them, so they are loaded on demand."""

import re

from duckdb import DuckDBPyConnection

from optret_assets.lake.code import read_sql

MACRO = re.compile(r"^create temp macro (\w+)\(.*?;$", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"\b(\w+)\(")


def load_parsers(db: DuckDBPyConnection, query: str) -> None:
    """Create the macros that the query calls, and those that they call, unless the connection has them."""
    texts = [read_sql(f"sources/reading/{kind}_macros") for kind in ("text", "number", "date", "usual", "vendor")]
    macros = {found[1]: found[0] for text in texts for found in MACRO.finditer(text)}
    [(loaded,)] = db.execute("select coalesce(getvariable('parsers'), [])").fetchall()

    def load_for(text: str) -> None:
        for name in CALL.findall(text):
            if name in macros and name not in loaded:
                loaded.append(name)
                load_for(macros[name])
                db.execute(macros[name])

    load_for(query)
    db.execute("set variable parsers = ?", [loaded])
