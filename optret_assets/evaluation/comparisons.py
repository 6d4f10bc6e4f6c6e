"""Each model against each other: Diebold-Mariano tests and the correlation of their forecasts."""

from itertools import permutations

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from optret_assets.evaluation import sorting
from optret_assets.evaluation.columns import CONTRACTS, OTHER, PERIODS, double, p_value
from optret_assets.evaluation.declaring import SCORED, rows_of, table
from optret_assets.evaluation.inference import NeweyWest
from optret_assets.evaluation.quality import QUALITY
from optret_assets.evaluation.statistics import Statistics
from optret_assets.market.columns import FORMATION_DATE, MODEL
from optret_assets.plan.task import Task

CONSTANT = 1e-30  # a product of two variances below this is rounding: one of the forecasts does not vary

FORECAST_PAIRS = table(
    "forecast_pairs",
    "Each period's moments of two models' forecasts, and the difference of their errors.",
    (FORMATION_DATE, MODEL, OTHER),
    (
        CONTRACTS,
        double("mean", "The model's mean forecast."),
        double("variance", "Of its forecasts, over the number of positions."),
        double("other_mean", "The other's mean forecast."),
        double("other_variance", "Of the other's forecasts."),
        double("covariance", "Of the two."),
        double("excess_loss", "The model's mean squared error less the other's."),
        double("excess_loss_xs", "The same for errors less the period's mean."),
    ),
)
FORECAST_COMPARISONS = table(
    "forecast_comparisons",
    "Each model against each other, over all test periods.",
    (MODEL, OTHER),
    (
        PERIODS,
        double("dm", "Diebold-Mariano statistic; positive if the other is better. Null under 24 periods."),
        double("dm_xs", "Its cross-sectional form."),
        p_value("dm_p", "dm"),
        p_value("dm_xs_p", "dm_xs"),
        double("paper_dm", "`dm` with the paper's 12 lags and no small-sample correction, to set beside its figures."),
        double("correlation", "Of their forecasts, pooled over all positions."),
    ),
)


def pairs(task: Task, scored: DuckDBPyRelation) -> DuckDBPyRelation:
    """The rows of `forecast_pairs`, for models that all forecast the same positions."""
    records = []
    for day, rows in scored.select("formation_date, model, contract_id, forecast, ret").df().groupby("formation_date"):
        wide = rows.pivot(index="contract_id", columns="model")
        forecasts, returns = (np.ascontiguousarray(wide[name].to_numpy().T) for name in ("forecast", "ret"))
        means, errors = forecasts.mean(axis=1), returns - forecasts
        centred = forecasts - means[:, None]
        covariances = np.einsum("ik,jk->ij", centred, centred) / len(wide)  # a BLAS would add in no fixed order
        losses, losses_xs = (errors**2).mean(axis=1), errors.var(axis=1)
        records += [
            {
                "formation_date": day,
                "model": model,
                "other": other,
                "contracts": len(wide),
                "mean": means[i],
                "variance": covariances[i, i],
                "other_mean": means[j],
                "other_variance": covariances[j, j],
                "covariance": covariances[i, j],
                "excess_loss": losses[i] - losses[j],
                "excess_loss_xs": losses_xs[i] - losses_xs[j],
            }
            for (i, model), (j, other) in permutations(enumerate(pd.DataFrame(wide["forecast"]).columns), 2)
        ]
    return rows_of(task, FORECAST_PAIRS, records)


def compare(periods: pd.DataFrame, test: NeweyWest) -> Statistics:
    """Equations 8 to 10 of the paper. A pooled moment is the part within periods plus the part between them."""
    weights = periods["contracts"] / periods["contracts"].sum()
    own, other = (periods[name] - (weights * periods[name]).sum() for name in ("mean", "other_mean"))
    covariance = (weights * (periods["covariance"] + own * other)).sum()
    variances = (weights * (periods["variance"] + own**2)).sum() * (
        weights * (periods["other_variance"] + other**2)
    ).sum()
    return {
        "periods": len(periods),
        **test.mean(periods["excess_loss"]).named("dm", "dm_p"),
        **test.mean(periods["excess_loss_xs"]).named("dm_xs", "dm_xs_p"),
        "paper_dm": NeweyWest(as_published=True).mean(periods["excess_loss"]).t,
        "correlation": covariance / np.sqrt(variances) if variances > CONSTANT else np.nan,
    }


STEPS = (
    QUALITY.when_ended(FORECAST_PAIRS, lambda task: pairs(task, sorting.scored(task)), *SCORED),
    QUALITY.summary(FORECAST_COMPARISONS, FORECAST_PAIRS, compare),
)
