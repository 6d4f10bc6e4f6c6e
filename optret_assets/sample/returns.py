"""Delta-hedged returns. The rules are in sql/sample, from `priced_days` to `option_returns`."""

from duckdb import DuckDBPyRelation

from optret_assets.lake.task import Task


def hedged_returns(task: Task) -> DuckDBPyRelation:
    """The returns of the positions whose holding periods end in the month."""
    task, periods = task.within("sample"), task.plan.ended_in(task.partition)
    task.provide_periods(periods, with_ends=True)
    if periods:
        task.skip_before("quotes", periods[0].formation_date)
    task.store("priced_days", "undeclared_splits")
    if not (splits := task.db.table("undeclared_splits").df()).empty:
        task.notes["splits that no source declares (positions exit the day before)"] = splits
    task.store("held_positions", "holding_prices", "relevant_quotes")
    task.define("holding_days")
    task.store("holding_quotes", "holding_marks")
    task.define("hedge_ledger")
    return task.sql("option_returns")
