"""Writing to the terminal. Results go to standard output; progress and warnings to standard error."""

import csv
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyRelation

LOG_WIDTH = 200  # for tables in a file or a pipe, which has no width of its own
LOG_STEPS = 4  # progress lines per stage, where there is no terminal to redraw
# A spreadsheet would run such text as a formula.
FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


def _console(*, stderr: bool) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=None if is_terminal else LOG_WIDTH)


def say(text: str) -> None:
    """Print a result."""
    _console(stderr=False).print(text, soft_wrap=True)


def warn(text: str, style: str = "yellow") -> None:
    """Print something that is not part of the result."""
    _console(stderr=True).print(text, style=style, soft_wrap=True)


def show_table(rows: "pd.DataFrame", text_columns: int = 1) -> None:
    """Print a table of strings. The leading text columns align left and the others right."""
    columns = [
        Column(str(name), justify="left" if index < text_columns else "right", overflow="fold")
        for index, name in enumerate(rows.columns)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows.itertuples(index=False):
        table.add_row(*row)
    _console(stderr=False).print(table)


def write_csv(rows: "DuckDBPyRelation") -> None:
    """Stream the rows as CSV, with every digit. Null is an empty field."""
    texts = [index for index, kind in enumerate(rows.types) if str(kind) == "VARCHAR"]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(rows.columns)
    as_text = rows.select(", ".join(f"#{index + 1}::varchar as c{index}" for index in range(len(rows.columns))))
    for batch in as_text.to_arrow_reader(10_000):
        for row in map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True)):
            for index in texts:
                if row[index] and FORMULA.match(row[index]):
                    row[index] = f"'{row[index]}"
            writer.writerow(row)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield `report(name, done, total)`, which draws a bar per name, or logs a few lines if there is no terminal."""
    console = _console(stderr=True)
    name_column = TextColumn("{task.description}", markup=False, table_column=Column(max_width=44, no_wrap=True))
    bars = Progress(name_column, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), console=console)
    tasks: dict[str, TaskID] = {}
    logged: dict[str, int] = {}

    def draw(name: str, done: int, total: int) -> None:
        if name not in tasks:
            bars.start()
            tasks[name] = bars.add_task(name, total=total)
        bars.update(tasks[name], completed=done)

    def log(name: str, done: int, total: int) -> None:
        if done * LOG_STEPS // total > logged.get(name, 0):
            logged[name] = done * LOG_STEPS // total
            console.print(f"{done}/{total} {name}", soft_wrap=True)

    try:
        yield draw if console.is_terminal else log
    finally:
        if tasks:
            bars.stop()
