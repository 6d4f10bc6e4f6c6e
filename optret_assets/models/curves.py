"""The validation curve that the UI shows with a model."""

from collections.abc import Mapping

import pandas as pd

from optret_assets.lake.notes import Curves
from optret_assets.models.estimator import AVERAGED, Trial

PATH_STEPS = ("alpha", "components")
LABEL = "Validation R²"
LOWEST_SHOWN = -0.05  # worse points are left out, since they would flatten the rest


def validation_curves(trials: list[Trial], averaged: list[Trial], zero_mse: float, step: str) -> Curves:
    """By tree or epoch for the averaged trials; along a linear model's path; or else by the trials' rank."""

    def r2(errors: Mapping[float, float | None]) -> "pd.Series[float]":
        values = 1 - pd.Series(errors, dtype=float).dropna().sort_index() / zero_mse
        return values.where(values >= min(LOWEST_SHOWN, 2 * values.max()))

    if averaged[0].curve:
        curves = {f"trial {n}": r2(dict(enumerate(trial.curve, start=1))) for n, trial in enumerate(averaged, start=1)}
        return Curves(step.capitalize(), LABEL, curves)
    if step not in PATH_STEPS:
        return Curves("Rank", LABEL, {"trials": r2({n: t.validation_mse for n, t in enumerate(trials, start=1)})})
    paths: dict[str, dict[float, float]] = {}
    for trial in trials:
        others = ", ".join(f"{name} {value:.2g}" for name, value in trial.parameters.items() if name != step)
        paths.setdefault(others or "trials", {})[trial.parameters[step]] = trial.validation_mse
    best = {name: r2(path) for name, path in list(paths.items())[:AVERAGED]}
    return Curves(step.capitalize(), LABEL, best, is_logarithmic=step == "alpha")
