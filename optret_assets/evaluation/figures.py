"""The charts that both the report and an asset in the UI show, from the rows of that asset."""

import pandas as pd

from optret_assets.lake.notes import Bars, Curves
from optret_assets.settings.model_names import by_prominence

VARIANTS = {
    "plain": "Plain",
    "late_entry": "Entered a day late",
    "lagged_hedge": "Previous day's delta",
    "no_filled_day": "No filled day",
    "easy_to_borrow": "No costly borrowing",
    "capped_weights": "Capped per stock",
}
MOST_LINES = 6


def accuracy(forecast_scores: pd.DataFrame) -> Bars:
    """Both R2 of each model."""
    rows = forecast_scores.set_index("model").loc[by_prominence(forecast_scores["model"])]
    return Bars(
        "", "Out-of-sample R²", pd.DataFrame({"against zero": rows["r2_os"], "cross-sectional": rows["r2_os_xs"]})
    )


def deciles(portfolio_scores: pd.DataFrame, models: list[str]) -> Bars:
    """The mean return of each decile."""
    rows = portfolio_scores[portfolio_scores["portfolio"] != "H-L"].astype({"portfolio": int})
    means = rows.pivot(index="portfolio", columns="model", values="mean")
    return Bars("Forecast decile", "Mean return", means.reindex(columns=models[:MOST_LINES]))


def audit(audit_scores: pd.DataFrame, model: str) -> Bars:
    """One model's H-L under each check, before and after costs."""
    rows = audit_scores[audit_scores["model"] == model].set_index("variant").reindex(list(VARIANTS))
    means = pd.DataFrame({"before costs": rows["high_low"], "after costs": rows["net"]})
    return Bars("", f"Mean H-L return of {model}", means.rename(index=VARIANTS))


def costs(cost_scores: pd.DataFrame, model: str) -> Curves:
    """One model's net H-L as more of the option's and the stock's spreads is paid."""
    rows = cost_scores[(cost_scores["model"] == model) & (cost_scores["costs"] == "hedged")].sort_values("share")
    lines = {
        str(sorting).replace("_", "-") + " sorting": some.set_index(100 * some["share"])["net"]
        for sorting, some in rows.groupby("sorting")
    }
    return Curves("Percent of the quoted spreads paid", f"Net H-L return of {model}", lines)


def importance(shap_importance: pd.DataFrame, models: list[str], level: str, count: int = 12) -> Bars:
    """The groups or characteristics that matter most to the first of the models."""
    rows = shap_importance[(shap_importance["level"] == level) & (shap_importance["bucket"] == "all")]
    shares = rows.pivot(index="name", columns="model", values="share").reindex(columns=models[:3])
    return Bars("", "Share of the mean absolute SHAP values", shares.nlargest(count, models[0]), is_horizontal=True)
