"""Forecast quality."""

import pandas as pd

from optret_assets.evaluation import figures
from optret_assets.lake.notes import Curves
from optret_assets.report import published
from optret_assets.report.evidence import Evidence, in_order, matrix
from optret_assets.report.exhibits import Absent, Exhibit, Section, Sheet
from optret_assets.report.formats import blank_if_missing, number, p_value, percent
from optret_assets.report.labels import BUCKETS
from optret_assets.report.sections import rivals
from optret_assets.settings.model_names import by_prominence

ACCURACY = [
    *("model", "r2_os", "published", "cw", "cw_p", "cw_adjusted", "cw_adjusted_p"),
    *("r2_os_xs", "cw_xs", "cw_xs_p", "cw_adjusted_xs", "cw_adjusted_xs_p", "rank_ic", "rank_ic_t", "rank_ic_p"),
]
FORMS = {"r2_os": "R²", "r2_os_xs": "Cross-sectional R²"}


def comparisons(rows: pd.DataFrame, whose: str, is_folded: bool) -> list[Exhibit]:
    """Rows like those of `forecast_comparisons`, as matrices."""
    if rows.empty:
        return []
    order = by_prominence(rows["model"])
    measures = {
        "dm": ("Diebold-Mariano tests", "Positive means that the model in the column is better."),
        "dm_p": ("p-values of the Diebold-Mariano tests", "They are two-sided."),
        "dm_xs": ("Cross-sectional Diebold-Mariano tests", ""),
        "dm_xs_p": ("p-values of the cross-sectional Diebold-Mariano tests", ""),
        "correlation": ("Forecast correlations", ""),
    }
    return [
        Sheet(
            title + whose,
            matrix(rows, "model", "other", name)[["Model", *order]],
            note,
            every=blank_if_missing(p_value if name.endswith("_p") else number),
            is_folded=is_folded or name.startswith("dm_xs"),
        )
        if rows[name].notna().any()
        else Absent(title + whose, "at least 24 test periods, and forecasts that vary")
        for name, (title, note) in measures.items()
        if rows[name].notna().any() or not name.endswith("_p")
    ]


def _by_part(evidence: Evidence) -> list[Sheet]:
    years = evidence.rows("calendar_scores", unit="year").rename(columns={"span": "year"})
    parts = evidence.rows("subsample_scores", split=["side", "bucket"])
    parts = in_order(parts, "subsample", ["calls", "puts", *BUCKETS])
    return [
        Sheet(f"{label} {title}", matrix(rows, index, "model", name), every=percent, is_folded=name != "r2_os")
        for title, rows, index in (("by year", years, "year"), ("by kind of option", parts, "subsample"))
        for name, label in FORMS.items()
    ]


def section(evidence: Evidence) -> Section:
    """How accurate each model is, when and where, and against the others."""
    scores = evidence.rows("forecast_scores")
    months = evidence.rows("calendar_scores", unit="month")
    months = months.set_index(pd.to_datetime(months["span"])).sort_index(kind="stable")
    lines = {model: months.loc[months["model"] == model, "r2_os"] for model in evidence.featured[: figures.MOST_LINES]}
    exhibits: list[Exhibit] = [
        evidence.picture("R² by model", figures.accuracy(scores)),
        Sheet(
            "Accuracy",
            scores.assign(published=published.beside(scores["model"], published.R2))[ACCURACY],
            "g_en is the mean of g_gbr and g_ffn, and tradable that of t_gbr and t_ffn, which learn the late return "
            "after borrow fees. Of the paper's models, n_en is the mean of gbr, rf, dart and ffn, and l_en that of the "
            "five linear ones. Every model is scored here on the paper's return. The cross-sectional "
            "forms first remove each period's mean. CW is the paper's Clark-West test against a forecast of zero, and "
            "the adjusted one is Clark and West's own. The p-values of both are one-sided.",
        ),
        *rivals.sheet(evidence),
        evidence.picture("R² by month", Curves("Month in which the period ends", "Out-of-sample R²", lines)),
        *_by_part(evidence),
        *comparisons(evidence.rows("forecast_comparisons"), "", is_folded=False),
    ]
    return Section("Forecast quality", exhibits)
