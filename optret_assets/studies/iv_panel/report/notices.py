"""What a reader must know about the data before reading the scores."""

from collections.abc import Iterator

import pandas as pd

from optret_assets.report.evidence import Evidence
from optret_assets.settings.studies.iv_models import MODELS
from optret_assets.studies.iv_panel.names import ASSET, DATE, FEWEST_ASSETS, LONG, MARKET, MID, NAME, TARGET
from optret_assets.studies.iv_panel.preparation import USED
from optret_assets.studies.iv_panel.settings import origin, settings

LONGEST_BREAK = 5  # calendar days from one date to the next, as over a weekend with two holidays
FEW_DATES = 20  # of validation
MOSTLY = 0.9  # a predictor that a smaller share of the rows have is pointed out


def notices(evidence: Evidence) -> list[str]:
    """The command prints the same."""
    return [
        *_about_dates(evidence),
        *_about_predictors(evidence),
        *_about_rows(evidence),
        *_about_predictions(evidence),
    ]


def _about_dates(evidence: Evidence) -> Iterator[str]:
    dates = evidence.rows("iv_panel_dates")
    if (count := int((~dates["is_training"]).sum())) < FEW_DATES:
        yield f"Validation has only {count} of the dates, which is too few to rank the models by."
    days = dates[DATE].sort_values()
    breaks = days.diff().dt.days
    # Weekly or monthly data has no gap where it merely keeps its own pace.
    if gaps := int((breaks > max(LONGEST_BREAK, 2 * breaks.median())).sum()):
        end = days[breaks.idxmax()]
        start = end - pd.Timedelta(days=breaks.max())
        yield f"The panel has gaps in its dates ({gaps} in all). The longest is from {start.date()} to {end.date()}."


def _about_predictors(evidence: Evidence) -> Iterator[str]:
    project, rules = evidence.project, evidence.rows("iv_panel_preparation").set_index("predictor")
    if missing := list(rules.index[rules["status"] == "missing"]):
        remedies = ""
        if origin(project) == "quotes":
            windows = f" Longer history, or shorter `realized_days` under [studies.{NAME}], gives the volatilities."
            if {MID, LONG} & set(missing):
                remedies += windows
            if MARKET in missing:
                remedies += " [sources.vix] gives the VIX."
        yield (
            f"Most training rows lack {', '.join(missing)}. These and every term that has them are left out, so the "
            f"models are smaller than the study's.{remedies}"
        )
    if constant := list(rules.index[rules["status"] == "constant"]):
        yield f"Left out, since constant in training: {', '.join(constant)}."
    shares = rules.loc[rules["status"] == USED, ["present", "present_later"]]
    if patchy := [
        f"{name} ({1 - present:.0%} of training and {1 - later:.0%} of validation rows)"
        for name, (present, later) in zip(shares.index, shares.to_numpy(), strict=True)
        if min(present, later) < MOSTLY
    ]:
        yield f"The training median stands in for missing values of {', '.join(patchy)}."


def _about_rows(evidence: Evidence) -> Iterator[str]:
    [(rows, unused)] = evidence.db.sql(f"select count(*), count(*) - count({TARGET}) from iv_panel").fetchall()
    if unused:
        yield f"{unused:,} of the panel's {rows:,} rows have no positive implied volatility, and are not used."
    scored = set(evidence.rows("iv_panel_scores")["model"])
    if unfitted := [name for name in settings(evidence.project).models if name not in scored]:
        yield f"Not fitted, since a mixed model needs {FEWEST_ASSETS} assets in training: {', '.join(unfitted)}."


def _about_predictions(evidence: Evidence) -> Iterator[str]:
    query = f"select count(*) from iv_panel_unlabelled where {DATE} <= (select max({DATE}) from iv_panel_dates)"
    [(early,)] = evidence.db.sql(query).fetchall()
    if early:
        yield (
            f"{early:,} unlabelled rows are not dated after the labelled ones. Their predictions fill in the past "
            "with hindsight, and must not enter a backtest."
        )
    known = f"(from iv_panel where {TARGET} is not null)"
    query = f"select model, count(*) from iv_panel_predictions anti join {known} using ({ASSET}) group by model"
    unseen = dict(evidence.db.sql(query).fetchall())
    if mixed := [name for name, model in MODELS.items() if name in unseen and model.family == "mixed"]:
        yield (
            f"{unseen[mixed[0]]:,} unlabelled rows are of assets with no labelled row. For those {', '.join(mixed)} "
            "has only its fixed effects, which can be far worse than a model without random ones."
        )
