"""Adding the days that are due to one ticker's month."""

from dataclasses import dataclass
from datetime import date

import pandas as pd
from duckdb import DuckDBPyConnection

from optret_assets.sources.downloading import Outcome
from optret_assets.sources.thetadata.endpoints import OPEN_INTEREST, QUOTES, Endpoint
from optret_assets.sources.thetadata.findings import Findings
from optret_assets.sources.thetadata.history import History
from optret_assets.sources.thetadata.parts import Part


@dataclass(frozen=True)
class Fetcher:
    """A day without rows is asked for again until it is `settled`. Earlier pulls had come as far as `reached`."""

    history: History
    db: DuckDBPyConnection
    findings: Findings
    wants_open_interest: bool
    settled: date
    reached: date | None

    def update(self, endpoint: Endpoint, part: Part, days: list[date]) -> Outcome:
        """Fetch those of the days that are not done. The rows of every other day stay as they are."""
        old = part.rows()
        is_damaged = old is None and part.files.path(part.name).exists()
        done = set() if is_damaged else part.done()
        old = endpoint.empty if old is None else old
        due = [day for day in days if day not in done]
        answer = self.history.fetch(endpoint, part.ticker, due)
        present = set(answer.rows["date"].unique())
        outcome: Outcome = "empty"
        if present:
            rows = pd.concat([old[~old["date"].isin(present)], answer.rows])
            if endpoint is QUOTES:
                rows = self._with_open_interest(rows, old, part.ticker, sorted(present), done)
            outcome = "changed" if part.publish(self.db, rows) else "unchanged"
        empty = {day for day in answer.days - present if day <= self.settled}
        if present or empty:
            part.mark_done(done | present | empty)

        self.findings.empty[endpoint][part.ticker] += empty
        self.findings.awaited[endpoint][part.ticker] += set(self.history.in_plan(endpoint, due)) - present - empty
        if outcome == "changed" and self.reached:
            self.findings.late[part.ticker] += [day for day in present if day <= self.reached]
        return outcome

    def _with_open_interest(
        self, rows: pd.DataFrame, old: pd.DataFrame, ticker: str, days: list[date], done: set[date]
    ) -> pd.DataFrame:
        """A day's quotes get the count that is stamped on that day's morning, and never a later one.

        A file that began without the column goes on without it, because a column changes how all its days are read.
        """
        key, has_column = QUOTES.key, "open_interest" in old
        counts = old[[*key, "open_interest"]] if has_column else OPEN_INTEREST.empty
        if self.wants_open_interest and (has_column or not old["date"].isin(done).any()):
            answer = self.history.fetch(OPEN_INTEREST, ticker, days)
            present = set(answer.rows["date"].unique())
            self.findings.empty[OPEN_INTEREST][ticker] += answer.days - present
            # No count is sent for a contract of which none is open.
            fetched = rows.loc[rows["date"].isin(present), key].merge(answer.rows, "left", key)
            counts = pd.concat([counts[~counts["date"].isin(present)], fetched.fillna({"open_interest": 0})])
        rows = rows.drop(columns="open_interest", errors="ignore")
        return rows if counts.empty else rows.merge(counts, "left", key)
