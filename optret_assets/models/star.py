"""Reading a panel from a contract table and its stock table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from optret_assets.lake.table import quote
from optret_assets.models.panel import Matrix, Panel, Vector

NOT_FEATURES = ("formation_date", "underlying", "contract_id", "target")
ORDER = "formation_date, underlying, contract_id"
DATES_AT_A_TIME = 12  # so that no sort holds more than a small part of the panel


@dataclass(frozen=True)
class Star:
    """The names of the two tables in one connection. Rows come ordered by date, underlying and contract id."""

    db: DuckDBPyConnection
    contracts: str
    stocks: str

    @property
    def features(self) -> list[str]:
        return self._features(self.contracts) + self._features(self.stocks)

    def sample(self, dates: Sequence[date], names: Sequence[str], targets: str | None = None) -> tuple[Panel, Vector]:
        """The rows of those formation dates, and their targets. Those may be in another table with the same rows."""
        panel, target = self._load(dates, names, "target")
        if targets:
            query = f"select target from {targets} where formation_date in $dates order by {ORDER}"
            target = _copied(self.db.sql(query, params={"dates": dates}).to_arrow_table()["target"])
        return panel, target

    def positions(self, day: date, names: Sequence[str]) -> tuple[Panel, NDArray[Any]]:
        """The rows of one formation date, and their contract ids."""
        return self._load([day], names, "contract_id")

    def _features(self, table: str) -> list[str]:
        return [name for name in self.db.view(table).columns if name not in NOT_FEATURES]

    def _load(self, dates: Sequence[date], names: Sequence[str], label: str) -> tuple[Panel, NDArray[Any]]:
        per_contract = set(self._features(self.contracts))
        own = [name for name in names if name in per_contract]
        shared = [name for name in names if name not in per_contract]
        held = f"from {self.contracts} where formation_date in $dates"
        counts = f"select count(*), count(distinct (formation_date, underlying)) {held}"
        [(rows, stock_rows)] = self.db.sql(counts, params={"dates": dates}).fetchall()
        contracts, stocks = np.empty((rows, len(own)), np.float32), np.empty((stock_rows, len(shared)), np.float32)
        sizes, labels, row, stock_row = [], [], 0, 0
        for start in range(0, len(dates), DATES_AT_A_TIME):
            some = {"dates": dates[start : start + DATES_AT_A_TIME]}
            query = f"select {_listed([label, *own])} {held} order by {ORDER}"
            found = self.db.sql(query, params=some).to_arrow_table()
            row = _fill(contracts, row, found.select(own))
            labels.append(_copied(found[label]))
            query = f"""
                select {_listed(["#contracts", *shared])}
                from (select formation_date, underlying, count(*) as "#contracts" {held} group by all)
                inner join (from {self.stocks} where formation_date in $dates) using (formation_date, underlying)
                order by formation_date, underlying
            """
            found = self.db.sql(query, params=some).to_arrow_table()
            stock_row = _fill(stocks, stock_row, found.select(shared))
            sizes.append(_copied(found["#contracts"]))
        panel = Panel(own + shared, contracts, stocks, np.repeat(np.arange(stock_rows), np.concatenate(sizes)))
        return panel, np.concatenate(labels)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quote, names))


def _copied(column: pa.ChunkedArray) -> NDArray[Any]:
    """A column that is kept as it is keeps all the others of its result in memory."""
    return np.array(column.to_numpy())


def _fill(matrix: Matrix, start: int, rows: pa.Table) -> int:
    """Copy the rows in from `start` on, and return where they end."""
    if rows.num_columns:
        matrix[start : start + len(rows)] = np.array([column.to_numpy() for column in rows.columns]).T
    return start + len(rows)
