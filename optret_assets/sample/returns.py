"""Delta-hedged returns. The rules are in sql/sample, from `priced_days` to `option_returns`."""

from duckdb import DuckDBPyRelation

from optret_assets.lake.task import Task


def hedged_returns(task: Task) -> DuckDBPyRelation:
    """The returns of the positions whose holding periods end in the month."""
    task.provide_periods(task.plan.ended_in(task.partition), with_ends=True)
    task.define("sample/priced_days")
    task.sql("sample/undeclared_splits").to_table("undeclared_splits")
    if not (splits := task.db.table("undeclared_splits").df()).empty:
        task.notes["splits that no source declares (positions exit the day before)"] = splits
    task.sql("sample/holding_days").to_table("holding_days")
    task.define("sample/holding_quotes", "sample/hedge_ledger")
    return task.sql("sample/option_returns")
