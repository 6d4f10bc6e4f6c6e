"""The sections."""

from collections.abc import Iterator

import numpy as np

from optret_assets.lake.notes import Bars, Curves
from optret_assets.report.evidence import Evidence
from optret_assets.report.exhibits import Absent, Exhibit, Section, Sheet
from optret_assets.report.formats import count, text
from optret_assets.settings.studies.vix import NETWORKS
from optret_assets.studies.vix.design import by_tenor
from optret_assets.studies.vix.report import result
from optret_assets.studies.vix.report.labels import (
    LABELS,
    STRATEGIES,
    fine,
    in_words,
    lead,
    lead_title,
)
from optret_assets.studies.vix.report.published import PUBLISHED
from optret_assets.studies.vix.settings import settings

SHOWN_FEATURES = 12
SAME = 1e-6  # in logs


def sections(evidence: Evidence) -> list[Section]:
    """The result and its tests first, then the detail."""
    closing = [Section("Newest weights", [_newest(evidence)]), Section("Data and design", list(_data(evidence)))]
    if evidence.rows("vix_returns").empty:
        return [Section("Result", [Absent("Scores", "a test day whose next-day returns are known")]), *closing]
    growth = [result.growth(evidence, strategy) for strategy in STRATEGIES]
    return [
        Section("Result", [*result.findings(evidence), result.headline(evidence), *growth]),
        Section("Costs and delay", result.costs(evidence)),
        Section("Models", list(_models(evidence))),
        *closing,
    ]


def _models(evidence: Evidence) -> Iterator[Exhibit]:
    rows = in_words(evidence.rows("vix_variants", delay=0, cost_bp=0)).drop(columns=["delay", "cost_bp", "days"])
    models = rows[rows["feature_set"] != ""]
    ics = models.pivot_table("ic", "model", "feature_set", sort=False)
    note = "In contango the short tenors lose the most on most days, so any forecast that says so has a high IC."
    if len(ics):
        yield evidence.picture("IC by model and feature set", Bars("", "IC", ics, is_percent=False), note)
    forecasts = rows[[*result.SIGNAL, "ic_days", "ic", "icir", "rank_ic", "rank_icir"]]
    yield Sheet("Forecasts", forecasts, "A day with six equal forecasts has no IC.", is_folded=True, labels=LABELS)
    yield Sheet("Portfolios, before costs", rows.drop(columns=forecasts.columns[2:]), is_folded=True, labels=LABELS)
    if not evidence.is_simulated:
        yield _beside_published(evidence)
    yield from _by_year(evidence)
    shap = evidence.rows("vix_importance", **lead(evidence)).nlargest(SHOWN_FEATURES, "shap").set_index("feature")
    if len(shap):
        sizes = shap[["shap", "shap_across_tenors"]].set_axis(["In all", "Across tenors"], axis=1)
        note = "The newest fit, on the newest 126 days. Only what differs across tenors can change their order."
        chart = Bars("", "Mean absolute SHAP value", sizes, is_horizontal=True)
        yield evidence.picture(f"What moves the forecasts: {lead_title(evidence)}", chart, note)


def _beside_published(evidence: Evidence) -> Sheet:
    figures = list(PUBLISHED.columns[2:])
    rows = evidence.rows("vix_scores").merge(PUBLISHED, on=result.SIGNAL, suffixes=("", "_published"))
    pairs = [column for name in figures for column in (name, f"{name}_published")]
    labels = {name: (LABELS[name][0], fine) for name in figures}
    labels |= {f"{name}_published": (f"{LABELS[name][0]}, paper", fine) for name in figures}
    note = "The paper tests from 2011-01-03 to 2022-08-15. Only a replication on the authors' data is like for like."
    return Sheet("Beside the paper", in_words(rows[[*result.SIGNAL, *pairs]]), note, labels=LABELS | labels)


def _by_year(evidence: Evidence) -> Iterator[Exhibit]:
    daily = evidence.rows("vix_returns", delay=0, **lead(evidence))
    sums = daily.groupby(daily["date"].dt.year)[[f"{name}_ret" for name in STRATEGIES]].sum()
    if len(sums) > 1:
        chart = Bars("", "Sum of returns", sums.set_axis(list(STRATEGIES.values()), axis=1))
        yield evidence.picture(f"By year, before costs: {lead_title(evidence)}", chart)


def _newest(evidence: Evidence) -> Sheet:
    rows = evidence.rows("vix_forecasts", **lead(evidence))
    day = rows["date"].max()
    newest = rows[rows["date"] == day].drop(columns=["date", *result.SIGNAL]).sort_values("tenor")
    return Sheet(f"At the close of {text(day)}: {lead_title(evidence)}", newest, labels=LABELS)


def _data(evidence: Evidence) -> Iterator[Exhibit]:
    own, rows = settings(evidence.project), evidence.rows("vix_features")
    days = rows[rows["tenor"] == 1].set_index("date").sort_index()
    tested, prices = days[days["is_test"]], np.exp(by_tenor(rows, "ln_v"))
    lines = {"VIX": np.exp(days["ln_vix"]), "One month": prices[1], "Six months": prices[6]}
    yield evidence.picture("VIX and its constant-maturity futures", Curves("", "Points", lines, is_percent=False))
    yield (
        f"The features are {'ready-made' if own.features else 'built from settlements'}, and cover "
        f"{count(days['roll'].count())} of the {count(len(days[: tested.index[-1]]))} trading days from "
        f"{text(days.index[0])}. Returns are those of {'the indices' if own.indices else 'the contracts held'}. "
        f"The test runs from {text(tested.index[0])} to {text(tested.index[-1])}."
    )
    schedule = {
        f"Linear and tree models are refitted every {own.refit_days} trading days.": set(own.models) - set(NETWORKS),
        f"Networks are refitted every {own.network_refit_days} trading days, for at most {own.epochs} epochs.": (
            set(own.models) & set(NETWORKS)
        ),
    }
    yield " ".join(sentence for sentence, models in schedule.items() if models)
    curve = evidence.rows("vix_curve")
    if own.features and len(both := curve.merge(rows.dropna(subset="ln_v"), on=["date", "tenor"])):
        gaps = (np.log(both["price"]) - both["ln_v"]).abs()
        yield (
            f"Of the {count(len(both))} prices that both the settlements and the ready-made features give, "
            f"{count((gaps < SAME).sum())} agree to a millionth. The largest gap is {gaps.max():.2%}."
        )
    elif len(curve):
        skipping = curve[(curve["right_expiry"] - curve["left_expiry"]).dt.days > 45]
        yield (
            f"Days on which the first tenor is extrapolated: {count(curve['weight'].gt(1).sum())}. Days on which a "
            f"tenor is interpolated across a missing contract: {count(skipping['date'].nunique())}."
        )
