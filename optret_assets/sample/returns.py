"""Delta-hedged returns. The rules are in sql/sample, from `priced_days` to `option_returns`."""

from duckdb import DuckDBPyRelation

from optret_assets.config import SampleRules
from optret_assets.lake.task import Task
from optret_assets.sample.periods import Period


def hedged_returns(task: Task) -> DuckDBPyRelation:
    """The returns of the positions whose holding periods end in the month."""
    mark_positions(task, task.plan.ended_in(task.partition))
    return returns_under(task, task.plan.settings.sample)


def mark_positions(task: Task, periods: list[Period]) -> None:
    """Value each position of those periods on every day that it is held."""
    task = task.within("sample")
    task.provide_periods(periods, with_ends=True)
    if periods:
        task.skip_before("quotes", periods[0].formation_date)
    task.store("priced_days", "held_positions", "holding_prices", "relevant_quotes")
    task.define("holding_days")
    task.store("holding_quotes", "holding_marks")
    task.define("hedge_ledger")


def ledger_under(task: Task, rules: SampleRules) -> DuckDBPyRelation:
    """The daily ledger of the marked positions, with that rule for a missing exit quote."""
    return task.sql("sample/zero_exits") if rules.missing_exit == "zero" else task.db.view("hedge_ledger")


def returns_under(task: Task, rules: SampleRules) -> DuckDBPyRelation:
    """The returns of the marked positions. The paper's dividend rule looks ahead, so it is no filter but acts here."""
    ledger = ledger_under(task, rules)
    if rules.dividends == "all":
        ledger = ledger.join(task.sql("sample/dividend_payers"), "position", "anti")
    ledger.create_view("ledger")
    return task.sql("sample/option_returns")
