"""Delta-hedged returns. The rules are in sql/sample, from `priced_days` to `option_returns`."""

from datetime import date

from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation

from optret_assets.lake.task import Task


def hedged_returns(task: Task) -> DuckDBPyRelation:
    """The returns of the positions whose holding periods end in the month."""
    periods = task.plan.ended_in(task.partition)
    task.provide_periods(periods, with_ends=True)
    if periods:
        skip_quotes_before(task, periods[0].formation_date)
    task.sql("sample/priced_days").to_table("priced_days")
    task.sql("sample/undeclared_splits").to_table("undeclared_splits")
    if not (splits := task.db.table("undeclared_splits").df()).empty:
        task.notes["splits that no source declares (positions exit the day before)"] = splits
    for name in ("held_positions", "holding_prices", "relevant_quotes"):
        task.sql(f"sample/{name}").to_table(name)
    task.define("sample/holding_days")
    for name in ("holding_quotes", "holding_marks"):
        task.sql(f"sample/{name}").to_table(name)
    task.define("sample/hedge_ledger")
    return task.sql("sample/option_returns")


def skip_quotes_before(task: Task, day: date) -> None:
    """Start the view `quotes` on that day. The files are in order of date, so what lies before it is never read."""
    task.db.execute("alter view quotes rename to whole_months_of_quotes")
    is_kept = ColumnExpression("date") >= ConstantExpression(day)
    task.db.view("whole_months_of_quotes").filter(is_kept).create_view("quotes")
