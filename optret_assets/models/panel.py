"""The panel as a star: a row per contract, pointing at a row per stock and period."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from optret_assets.lake.table import quote

Vector = NDArray[np.float64]
NOT_FEATURES = ("formation_date", "underlying", "contract_id", "target")


@dataclass(frozen=True)
class Panel:
    """Contract `i` has the features `contracts[i]` followed by `stocks[stock_row[i]]`, called `names`."""

    names: list[str]
    contracts: NDArray[np.float32]
    stocks: NDArray[np.float32]
    stock_row: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.contracts)

    def dense(self, rows: slice | int) -> Vector:
        """Some rows in full. Ask for a batch: the whole panel does not fit in memory this way."""
        parts = (self.contracts[rows], self.stocks[self.stock_row[rows]])
        return np.concatenate(parts, axis=-1, dtype=np.float64)

    def batches(self, size: int = 2**15) -> list[slice]:
        return [slice(start, start + size) for start in range(0, len(self), size)]


@dataclass(frozen=True)
class Sample:
    """A panel with the returns to learn."""

    panel: Panel
    target: Vector


@dataclass(frozen=True)
class Star:
    """The names of a contract table and of its stock table in one connection."""

    db: DuckDBPyConnection
    contracts: str
    stocks: str

    def varying(self, dates: Sequence[date]) -> list[str]:
        """The features that take more than one value on those dates. One whose inputs are absent does not."""
        names = []
        for table in (self.contracts, self.stocks):
            candidates = self._features(table)
            tests = ", ".join(f"min({quote(name)}) < max({quote(name)})" for name in candidates)
            [varies] = self.db.execute(f"select {tests} from {table} where formation_date in ?", [dates]).fetchall()
            names += [name for name, keep in zip(candidates, varies, strict=True) if keep]
        return names

    def load(self, dates: Sequence[date], names: Sequence[str]) -> Panel:
        """The rows of those formation dates, ordered by date and contract id."""
        per_contract = set(self._features(self.contracts))
        own = [name for name in names if name in per_contract]
        shared = [name for name in names if name not in per_contract]
        rows = self.db.execute(
            f"""
            with numbered as (
                select formation_date, underlying, row_number() over (order by formation_date, underlying) - 1 as n
                from {self.stocks} where formation_date in $dates
            )
            select n from {self.contracts} inner join numbered using (formation_date, underlying)
            order by formation_date, contract_id
            """,
            {"dates": dates},
        ).fetchnumpy()["n"]
        contracts = self._matrix(self.contracts, "contract_id", own, dates)
        stocks = self._matrix(self.stocks, "underlying", shared, dates)
        return Panel(own + shared, contracts, stocks, np.asarray(rows, dtype=np.int64))

    def column(self, name: str, dates: Sequence[date]) -> NDArray[np.generic]:
        """One column of the contract table, in the order of `load`."""
        query = f"select {name} from {self.contracts} where formation_date in ? order by formation_date, contract_id"
        return np.asarray(self.db.execute(query, [dates]).fetchnumpy()[name])

    def _features(self, table: str) -> list[str]:
        return [name for name in self.db.view(table).columns if name not in NOT_FEATURES]

    def _matrix(self, table: str, key: str, names: Sequence[str], dates: Sequence[date]) -> NDArray[np.float32]:
        rows = f"from {table} where formation_date in ?"
        [(count,)] = self.db.execute(f"select count(*) {rows}", [dates]).fetchall()
        matrix = np.empty((count, len(names)), dtype=np.float32)
        if names:
            query = f"select {', '.join(map(quote, names))} {rows} order by formation_date, {key}"
            start = 0
            for batch in self.db.sql(query, params=[dates]).to_arrow_reader():
                matrix[start : start + len(batch)] = np.column_stack(batch.columns)
                start += len(batch)
        return matrix
