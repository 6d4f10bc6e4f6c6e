"""Running steps on staged tables that a test supplies, with no files."""

from datetime import date

from optret_assets.lake.database import connect
from optret_assets.lake.machine import Machine
from optret_assets.lake.partitions import WHOLE, Axis
from optret_assets.lake.table import Table, quote
from optret_assets.plan.task import Task
from optret_assets.sample import tables as sample_tables
from optret_assets.settings.operations import Compute
from optret_assets.sources import tables as source_tables

STAGED = {t.name: t for module in (source_tables, sample_tables) for t in vars(module).values() if isinstance(t, Table)}
OVERALL = {"crsp_links", "compustat_links", "annual_accounts", "quarterly_accounts", "ownership", "analysts"}
OVERALL |= {"events", "vix"}
MONTH_COLUMNS = ("formation_date", "date", "known_date")


class Staged:
    """Holds frames as staged tables. A column that a frame lacks is null, and a table with no frame is empty.
    A contract is for 100 shares unless its frame says otherwise.

    A step sees only the months that its inputs declare, as it does in the lake.
    """

    def __init__(self, plan, threads=1, **frames):
        self.plan, self.threads = plan, threads
        self.db = connect(Machine(threads, Compute().machine.memory, 1))
        self.overall = set(OVERALL)
        self.db.execute("create schema stored")
        for name, table in STAGED.items():
            self._create(table)
            if name in frames:
                self.db.register("frame", frames[name])
                self._insert(table, self.db.view("frame"))

    def build(self, step, *months):
        """Build those months, by default all, keep the rows for later steps, and return them."""
        self._create(step.table)
        if step.axis is Axis.OVERALL:
            self.overall.add(step.name)
        for month in months or self.plan.partitions(step.axis):
            self.db.execute("create schema slate; set search_path = 'slate,main'")
            for source in step.inputs:
                self._attach(step, source, month)
            rows = step.build(Task(self.plan, month, self.db, self.threads))
            assert sorted(rows.columns) == sorted(step.table.names)
            self._insert(step.table, rows)
            self.db.execute("reset search_path; drop schema slate cascade")
        found = self.db.sql(f"from stored.{step.name} order by {', '.join(step.table.key)}").df()
        assert not found.duplicated(list(step.table.key)).any()
        return found

    def _create(self, table):
        self.db.execute(f"create or replace table stored.{table.name} as {table.empty}")

    def _insert(self, table, rows):
        if "contract_size" in table.names and "contract_size" not in rows.columns:
            rows = rows.select("*, 100 as contract_size")
        rows.select(", ".join(c.conformed for c in table.columns if c.name in rows.columns)).create_view("inserted")
        self.db.execute(f"insert into stored.{table.name} by name from inserted; drop view inserted")

    def _attach(self, step, source, month):
        if source.table == "scan":
            return
        rows = self.db.sql(f"from stored.{source.table}")
        if source.table not in self.overall and month != WHOLE:
            column = next(name for name in MONTH_COLUMNS if name in rows.columns)
            months = source.partitions(self.plan, step.axis, month, Axis.MONTHS)
            starts = ", ".join(f"date '{date.fromisoformat(f'{key}-01')}'" for key in months) or "null"
            rows = rows.filter(f"date_trunc('month', {quote(column)}) in ({starts})")
        rows.create_view(source.table)
