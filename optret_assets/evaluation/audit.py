"""The audit for false profits.

A mid that is too high raises implied volatility and lowers the next return. A model that reads the quote can forecast
that, and nobody can trade on it. Entering a day later leaves only what was not noise. Capping the weights leaves
only what does not rest on a few stocks.
"""

from duckdb import DuckDBPyRelation

from optret_assets.evaluation import figures, sorting, statistics
from optret_assets.evaluation.columns import RESULTS, SCORES
from optret_assets.evaluation.declaring import SCORED, Analysis, table
from optret_assets.lake.table import Column
from optret_assets.market.columns import FORMATION_DATE, MODEL
from optret_assets.plan.dates import at_formation
from optret_assets.plan.task import Task
from optret_assets.sample.borrowing import COSTLY_FEE
from optret_assets.settings.model_names import lead

AUDIT = Analysis("audit")
VARIANT = Column("variant", "varchar", f"One of {', '.join(figures.VARIANTS)}.")

AUDIT_PERIODS = table(
    "audit_periods",
    "Each period's errors and H-L return when the same forecasts are traded in another way.",
    (FORMATION_DATE, MODEL, VARIANT),
    RESULTS,
)
AUDIT_SCORES = table("audit_scores", "The audit over all test periods.", (MODEL, VARIANT), SCORES)


def _periods(task: Task) -> DuckDBPyRelation:
    capped = sorting.with_cell(sorting.capped(task, sorting.scored(task)), "variant := 'capped_weights'")
    entries = task.sql("audit_entries", costly_fee=COSTLY_FEE)
    return sorting.stacked(task, sorting.results(task, entries), sorting.results(task, capped))


STEPS = (
    AUDIT.when_ended(AUDIT_PERIODS, _periods, *SCORED, at_formation("borrow_fees")),
    AUDIT.summary(
        AUDIT_SCORES,
        AUDIT_PERIODS,
        statistics.scores,
        lambda task, rows: figures.audit(rows, lead(task.settings.models.names)),
    ),
)
