"""The H-L portfolios that the models must beat: IPCA's, and one for each single characteristic."""

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting, statistics
from optret_assets.evaluation.columns import PERFORMANCE, RETURNS, double, p_value
from optret_assets.evaluation.declaring import OUTCOMES, rows_of, summaries, table
from optret_assets.evaluation.inference import NeweyWest, holm
from optret_assets.evaluation.ipca import BENCHMARKS
from optret_assets.lake.table import Column
from optret_assets.market.columns import FORMATION_DATE
from optret_assets.plan.dates import at_formation
from optret_assets.plan.task import Task
from optret_assets.settings.model_names import lead

BENCHMARK = (
    Column("kind", "varchar", "ipca or characteristic."),
    Column("benchmark", "varchar", "ipca, or the characteristic's name."),
    Column("direction", "integer", "1 buys its highest tenth and sells its lowest; -1 does the reverse."),
)

BENCHMARK_RETURNS = table(
    "benchmark_returns",
    "The H-L returns of the IPCA benchmark, and of a sort on each characteristic in both directions.",
    (FORMATION_DATE, *BENCHMARK),
    RETURNS,
)
BENCHMARK_SCORES = table(
    "benchmark_scores",
    "Their performance. A characteristic keeps the direction with a positive mean, which is hindsight.",
    BENCHMARK,
    (
        *PERFORMANCE,
        double("lead_t", "Paired t-statistic of the lead model's H-L less this one's, before costs."),
        p_value("lead_p", "lead_t"),
        double("holm_p", "`p` after Holm's correction for the number of benchmarks of its kind that were tested."),
    ),
)


def _returns(task: Task) -> DuckDBPyRelation:
    task.db.view("ipca_forecasts").select("*, 'ipca' as model").create_view("forecasts")
    ipca = sorting.portfolios(task, sorting.sort(task, sorting.scored(task)))
    single = sorting.portfolios(task, task.sql("characteristic_members"))
    both = sorting.stacked(
        task,
        ipca.select("* exclude (model), 'ipca' as kind, 'ipca' as benchmark, 1 as direction"),
        single.select("* exclude (characteristic, forecast), 'characteristic' as kind, characteristic as benchmark"),
    )
    return both.filter("portfolio = 'H-L'").select("* exclude (portfolio)")


def _performance(periods: pd.DataFrame, test: NeweyWest) -> statistics.Statistics:
    behind_lead = test.mean(periods["lead"] - periods["ret"])
    return statistics.performance(periods, test) | behind_lead.named("lead_t", "lead_p")


def _scores(task: Task) -> DuckDBPyRelation:
    periods = task.db.view("benchmark_returns").order("formation_date").df()
    means = periods.groupby(["kind", "benchmark", "direction"])["ret"].transform("mean")
    is_kept = (periods["kind"] == "ipca") | (means > 0) | ((means == 0) & (periods["direction"] == 1))
    spreads = sorting.of_models(task.db.view("portfolio_returns"), [lead(task.settings.models.names)])
    leads = spreads.filter("portfolio = 'H-L'").select("formation_date, ret as lead").df()
    scores = summaries(task, BENCHMARK_SCORES, periods[is_kept].merge(leads, how="left"), _performance)
    for kind in ("ipca", "characteristic"):
        family = [score for score in scores if score["kind"] == kind]
        for score, corrected in zip(family, holm([score["p"] for score in family]), strict=True):
            score["holm_p"] = corrected
    return rows_of(task, BENCHMARK_SCORES, scores)


STEPS = (
    BENCHMARKS.when_ended(
        BENCHMARK_RETURNS, _returns, *OUTCOMES, *map(at_formation, ("ipca_forecasts", "characteristics"))
    ),
    BENCHMARKS.overall(BENCHMARK_SCORES, _scores, "benchmark_returns", "portfolio_returns"),
)
