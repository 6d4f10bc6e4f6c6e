"""How accurate the forecasts are."""

import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import figures, sorting, statistics
from optret_assets.evaluation.columns import ACCURACY, ERRORS, double, p_value
from optret_assets.evaluation.declaring import SCORED, Analysis, table
from optret_assets.evaluation.inference import NeweyWest
from optret_assets.market.columns import FORMATION_DATE, MODEL
from optret_assets.plan.task import Task

QUALITY = Analysis("forecast_quality")

FORECAST_ERRORS = table(
    "forecast_errors",
    "Each period's sums of squares, which add up to the R2 of any span of periods.",
    (FORMATION_DATE, MODEL),
    (*ERRORS, double("rank_ic", "Spearman's correlation of forecasts and returns.")),
)
FORECAST_SCORES = table(
    "forecast_scores",
    "Each model's out-of-sample R2, pooled over all test periods, on uncut returns.",
    (MODEL,),
    (
        *ACCURACY,
        double("rank_ic", "Mean rank correlation."),
        double("rank_ic_t", "Its Newey-West t-statistic."),
        p_value("rank_ic_p", "rank_ic_t"),
    ),
)


def _errors(task: Task) -> DuckDBPyRelation:
    return sorting.errors(task, sorting.scored(task)).join(task.sql("rank_ics"), "formation_date, model")


def _scores(periods: pd.DataFrame, test: NeweyWest) -> statistics.Statistics:
    ranks = periods["rank_ic"]
    correlation = {"rank_ic": ranks.mean(), **test.mean(ranks).named("rank_ic_t", "rank_ic_p")}
    return statistics.accuracy(periods, test) | correlation


STEPS = (
    QUALITY.when_ended(FORECAST_ERRORS, _errors, *SCORED),
    QUALITY.summary(FORECAST_SCORES, FORECAST_ERRORS, _scores, lambda task, rows: figures.accuracy(rows)),
)
