"""The bridge from a project under the paper's rules to optret's: one rule at a time, with the same forecasts."""

from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting, statistics
from optret_assets.evaluation.audit import AUDIT
from optret_assets.evaluation.columns import RESULTS, SCORES
from optret_assets.evaluation.costs import REALIZED, executions_under
from optret_assets.evaluation.declaring import ended, table
from optret_assets.lake.step import Step
from optret_assets.lake.table import Column
from optret_assets.market.columns import FORMATION_DATE, MODEL
from optret_assets.plan.dates import at_formation
from optret_assets.plan.task import Task
from optret_assets.sample.filters import judge
from optret_assets.sample.returns import returns_under
from optret_assets.sample.steps import OPTION_RETURNS
from optret_assets.settings.file import Settings
from optret_assets.settings.sample import SampleRules

CHANGES = {
    "none": "The project's rules",
    "missing_exit": "A missing exit quote is modelled, not zero",
    "dividends": "Only declared dividends exclude a stock",
    "drop_frozen": "Frozen quotes are dropped",
    "min_capital": "Capital near zero is dropped",
}
STAGE = (
    Column("stage", "integer", "0 has the project's rules; each later one also takes one of optret's."),
    Column("rule", "varchar", "The key under [sample] that this stage changes; none at stage 0."),
)

BRIDGE_PERIODS = table(
    "bridge_periods",
    "Each period's errors and H-L return as the paper's rules give way to optret's. Nothing is refitted.",
    (FORMATION_DATE, MODEL, *STAGE),
    RESULTS,
)
BRIDGE_SCORES = table("bridge_scores", "The bridge over all test periods.", (MODEL, *STAGE), SCORES)


def _stages(rules: SampleRules) -> dict[str, SampleRules]:
    stages = {"none": (rules := SampleRules(**rules.model_dump()))}
    for name, value in rules.departures.items():
        stages[name] = rules = rules.model_copy(update={name: value})
    return stages


def _periods(task: Task) -> DuckDBPyRelation:
    task.provide_periods(ended(task), with_ends=True)
    task.db.view("filter_verdicts").select("* exclude (dropped_by, lower_strike_mid)").create_view("filter_evidence")
    parts = []
    for stage, (name, rules) in enumerate(_stages(task.settings.sample).items()):
        if name in ("none", "missing_exit"):
            executions_under(task, rules).create_view("executions")
        kept = judge(task, rules).filter("dropped_by is null")
        returns_under(task, rules).join(kept, "formation_date, contract_id", "semi").create_view("option_returns")
        entries = sorting.with_cell(sorting.scored(task), f"stage := {stage}, rule := '{name}'")
        parts.append(sorting.results(task, entries))
    return sorting.stacked(task, *parts)


def steps(settings: Settings) -> list[Step]:
    """None where the project has optret's rules already."""
    if not settings.sample.departures:
        return []
    periods = AUDIT.when_ended(
        BRIDGE_PERIODS,
        _periods,
        *dict.fromkeys((*REALIZED.inputs, *OPTION_RETURNS.inputs)),
        at_formation("forecasts"),
    )
    return [periods, AUDIT.summary(BRIDGE_SCORES, BRIDGE_PERIODS, statistics.scores)]
