"""A project that pulls from the test's own server."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from optret_assets.project import ProjectFolder
from optret_assets.sources.wrds import download
from optret_assets_tests.sources.wrds.postgres import HOST, Cluster, wait_until

USER, PASSWORD = "researcher", "c0rrect-horse-battery"

# Reading a bid of 10 February or later waits for as long as the test holds lock 1.
STALL = """
create function optionm_all.stall(bid float8) returns float8 stable language plpgsql
    as 'begin perform pg_advisory_xact_lock_shared(1); return bid; end';
create or replace view optionm.opprcd2015 as select {columns} from optionm_all.opprcd2015;
select pg_advisory_lock(1);
"""
STALLED_BID = "case when date < '2015-02-10' then best_bid else optionm_all.stall(best_bid) end as best_bid"


@dataclass
class Account:
    cluster: Cluster
    database: str
    folder: Path
    notices: list = field(default_factory=list)

    def configure(self, text="", login=f'user = "{USER}"\nsslmode = "disable"'):
        self.folder.mkdir(exist_ok=True)
        address = f'host = "{HOST}"\nport = {self.cluster.port}\ndatabase = "{self.database}"'
        (self.folder / "optret.toml").write_text(f"{text}\n[wrds]\n{address}\n{login}\n")

    def pull(self, again=()):
        """The outcome of each part that was fetched, by source."""
        self.notices.clear()
        return download.pull(ProjectFolder.open(self.folder), again, self.notices.append, lambda *_: None).fetched

    def alter(self, statements):
        with self.cluster.connect(self.database) as connection:
            connection.execute(statements)

    def rows(self, source, select="*", where="true", part="*"):
        path = self.folder / "wrds" / source / f"{part}.parquet"
        return duckdb.connect().sql(f"select {select} from '{path}' where {where} order by all").fetchall()

    def values(self, source, column, **options):
        return {value for (value,) in self.rows(source, f"distinct {column}", **options)}

    def parts(self, source):
        return sorted(path.stem for path in (self.folder / "wrds" / source).glob("*.parquet"))

    def stamps(self):
        """What the scan looks at to decide whether to read a file again."""
        files = (self.folder / "wrds").glob("*/*.parquet")
        return {f"{path.parent.name} {path.stem}": (path.stat().st_ino, path.stat().st_ctime_ns) for path in files}

    def contents(self):
        """A count and a hash of each file's rows."""
        db, files = duckdb.connect(), (self.folder / "wrds").glob("*/*.parquet")
        query = "select count(*), sum(hash(rows::varchar)) from read_parquet(?) as rows"
        return {f"{path.parent.name} {path.stem}": db.execute(query, [str(path)]).fetchone() for path in files}

    @contextmanager
    def stalling(self):
        """Hold up the quotes of February 2015. Yields a function that waits for that and returns the server's pid."""
        with self.cluster.connect(self.database) as connection:
            names = [column.name for column in connection.execute("table optionm.opprcd2015 limit 0").description]
            connection.execute(STALL.format(columns=", ".join(names).replace("best_bid", STALLED_BID)))
            waiting = "select pid from pg_locks where locktype = 'advisory' and not granted"
            yield lambda: wait_until(lambda: connection.execute(waiting).fetchone())[0]
