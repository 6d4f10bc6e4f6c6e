"""What the forecasts depend on, by SHAP values."""

from functools import partial

import pandas as pd

from optret_assets.evaluation import figures
from optret_assets.evaluation.importance.summaries import MOST_IMPORTANT, RISK_PROXIES
from optret_assets.report.evidence import Evidence, in_order, matrix
from optret_assets.report.exhibits import Absent, Exhibit, Section, Sheet
from optret_assets.report.formats import percent
from optret_assets.report.labels import BUCKETS

TITLE = "What the forecasts depend on"
COMPLEXITY = ["decile", "rows", "important", "nonlinearity", "interaction_sd", "interaction_iqr"]


def section(evidence: Evidence) -> Section:
    """Importance, the shape of each effect, and complexity."""
    from optret_assets.report import plots

    lead, models, tenths = evidence.lead, evidence.featured[:3], partial(percent, digits=1)

    def ranked(level: str) -> pd.DataFrame:
        rows = evidence.rows("shap_importance", model=lead, level=level, bucket="all").dropna(subset="share")
        return rows.sort_values("share", ascending=False, kind="stable")

    def by_model(level: str, count: int) -> pd.DataFrame:
        rows = evidence.rows("shap_importance", level=level, bucket="all")
        return matrix(in_order(rows, "name", list(ranked(level)["name"][:count])), "name", "model", "share")

    points = evidence.rows("shap_dependence")
    own = points[points["model"] == lead]
    plotted = set(own["characteristic"].unique())
    names = [name for name in ranked("characteristic")["name"][:MOST_IMPORTANT] if name in plotted]
    if not names:
        return Section(TITLE, [Absent("SHAP values", f"forecasts of {lead} that vary")])
    in_buckets = evidence.rows("shap_importance", model=lead, level="characteristic", name=names)
    in_buckets = in_order(in_order(in_buckets, "name", names), "bucket", ["all", *BUCKETS])
    proxies = own[own["characteristic"].isin(RISK_PROXIES)].dropna(subset="bucket")
    exhibits: list[Exhibit] = [
        f"SHAP values split each forecast among the characteristics. They are computed for up to "
        f"{evidence.settings.evidence.shap_rows:,} positions of each formation date, drawn with the models' seed.",
        evidence.picture("Importance by group", figures.importance(evidence.rows("shap_importance"), models, "group")),
        Sheet("Importance by group, for every model", by_model("group", 20), every=tenths, is_folded=True),
        evidence.picture(
            "The most important characteristics",
            figures.importance(evidence.rows("shap_importance"), models, "characteristic"),
            "In the paper, iv, baspread and indmom lead, followed by delta, atm_iv and ivrv.",
        ),
        Sheet("The most important characteristics, for every model", by_model("characteristic", 20), "", tenths, True),
        evidence.picture(f"How they move the forecasts of {lead}", partial(plots.bee_swarm, own, names)),
        evidence.picture(
            "The shape of their effects",
            partial(plots.dependence, points, names, models),
            f"Points are positions under {lead}; their scatter at one rank comes from interactions. Lines are means.",
        ),
        Sheet(f"Importance by bucket: {lead}", matrix(in_buckets, "bucket", "name", "share"), every=tenths),
        *(
            [evidence.picture("Volatility and jump risk by bucket", partial(plots.dependence_by_bucket, proxies))]
            if len(proxies)
            else []
        ),
        *evidence.each_featured(
            "Complexity by decile",
            lambda model: evidence.rows("shap_complexity", model=model)[COMPLEXITY],
            "Important counts the characteristics with a share above 1%. Nonlinearity is how far their smoothed SHAP "
            "values stray from a line, and interaction how far they scatter within a bin. With few rows, noise "
            "inflates the first and small bins deflate the IQR; shap_rows under [evidence] adds rows.",
        ),
    ]
    return Section(TITLE, exhibits)
