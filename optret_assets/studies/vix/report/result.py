"""The headline, with what costs, a delay and the baselines leave of it."""

import pandas as pd

from optret_assets.lake.notes import Curves
from optret_assets.report.evidence import Evidence, matrix
from optret_assets.report.exhibits import Exhibit, Finding, Sheet
from optret_assets.report.formats import blank_if_missing, count, number
from optret_assets.studies.vix.forecasting import ROLL, TENOR
from optret_assets.studies.vix.report.labels import (
    BASELINES,
    COST_BP,
    LABELS,
    MODELS,
    STRATEGIES,
    fine,
    in_words,
    lead,
    lead_title,
)
from optret_assets.studies.vix.settings import settings

SIGNAL = ["model", "feature_set"]
FEW_DAYS = 504


def headline(evidence: Evidence) -> Sheet:
    """Each model and baseline: as the paper scores it, after a cost, and traded a day late."""
    gross, net, late = (
        evidence.rows("vix_variants", cost_bp=cost, delay=delay).set_index(SIGNAL)
        for cost, delay in ((0, 0), (COST_BP, 0), (0, 1))
    )
    rows = gross[["ic", "rank_ic"]].copy()
    for column in ("long_short_ir", "cmvo_ir"):
        rows[column], rows[f"{column}_net"], rows[f"{column}_late"] = gross[column], net[column], late[column]
    note = (
        f"Information ratios of the long-short (L-S) and mean-variance (C-MVO) portfolios: before costs, at {COST_BP} "
        f"basis points per unit traded, and traded a day late at no cost. {BASELINES}"
    )
    return Sheet("Out-of-sample scores", in_words(rows.reset_index()), note, labels=LABELS)


def notices(evidence: Evidence) -> list[str]:
    """What qualifies every figure."""
    own, days = settings(evidence.project), evidence.rows("vix_features", tenor=1, is_test=True)
    scored = len(evidence.rows("vix_returns", model=ROLL, delay=0))
    without = int(days["roll"].isna().sum())
    unknown = len(days) - without - scored  # the newest day has none yet
    scores = in_words(evidence.rows("vix_scores"))
    tied = scores.loc[2 * scores["ic_days"] < scores["days"], "model"].unique()
    found = {
        "This is a replication, with the authors' slips: a 238-day year, an index level filled from a later day, and "
        "a return of zero on and before each day without features. Remove `mode` for the corrected figures.": (
            own.is_replication
        ),
        f"{count(without)} of the {count(len(days))} test days have no features, and are not scored.": (
            without and not own.is_replication
        ),
        f"{count(unknown)} test days have features but no next-day returns, and are not scored.": unknown > 1,
        f"Only {count(scored)} days are scored, so an information ratio has a standard error of about "
        f"{number((252 / max(scored, 1)) ** 0.5, 1)}.": 0 < scored < FEW_DAYS,
        f"{', '.join(tied)}: an IC rests on fewer than half of the days, since the six forecasts are often equal.": (
            len(tied)
        ),
    }
    return [text for text, applies in found.items() if applies]


def findings(evidence: Evidence) -> list[Exhibit]:
    """Those of the lead model."""

    def own(column: str, cost_bp: int = 0, delay: int = 0) -> float:
        return evidence.value("vix_variants", column, cost_bp=cost_bp, delay=delay, **lead(evidence))

    def baseline(column: str, model: str) -> float:
        return evidence.value("vix_variants", column, cost_bp=0, delay=0, model=model)

    def ratios(**key: int) -> str:
        return " and ".join(f"{number(own(f'{name}_ir', **key))} for {title}" for name, title in STRATEGIES.items())

    limits = [
        f"{title} loses before costs."
        if pd.isna(cost := own(f"{name}_break_even_bp"))
        else f"{title} trades {number(own(f'{name}_turnover'))} times its capital a day, and breaks even at "
        f"{number(cost, 1)} basis points."
        for name, title in STRATEGIES.items()
    ]
    return [
        Finding(
            "What does the model earn before costs?",
            f"{lead_title(evidence)}: an information ratio of {ratios()}, over {count(own('days'))} days.",
        ),
        Finding(
            "And after costs?",
            f"At {COST_BP} basis points, {ratios(cost_bp=COST_BP)}. {' '.join(limits)} "
            "Half a tick of 0.05 on a future at 20 is 12.5 basis points.",
        ),
        Finding("And if it cannot trade at the close that gave the signal?", f"{ratios(delay=1)}."),
        Finding(
            "Does it beat having no model?",
            f"Its IC is {fine(own('ic'))}, against {fine(baseline('ic', TENOR))} for a fixed order of the "
            f"tenors and {fine(baseline('ic', ROLL))} for the roll. The roll alone has an information ratio of "
            f"{number(baseline('cmvo_ir', ROLL))} for C-MVO and {number(baseline('long_short_ir', ROLL))} "
            "for L-S.",
        ),
    ]


def growth(evidence: Evidence, strategy: str) -> Exhibit:
    """The lead model's summed returns, beside the baselines'."""
    ret, turnover = f"{strategy}_ret", f"{strategy}_turnover"
    prompt, late = (evidence.rows("vix_returns", delay=delay, **lead(evidence)).set_index("date") for delay in (0, 1))
    lines = {"Before costs": prompt[ret], f"At {COST_BP} bp": prompt[ret] - COST_BP / 1e4 * prompt[turnover]}
    lines["A day late"] = late[ret]
    for name in (ROLL, TENOR):
        lines[MODELS[name]] = evidence.rows("vix_returns", delay=0, model=name).set_index("date")[ret]
    summed = {name: line.sort_index().cumsum() for name, line in lines.items() if line.notna().any()}
    return evidence.picture(f"{STRATEGIES[strategy]}: {lead_title(evidence)}", Curves("", "Sum of returns", summed))


def costs(evidence: Evidence) -> list[Exhibit]:
    """The sweep."""
    own = evidence.rows("vix_variants", **lead(evidence)).set_index("cost_bp")
    lines = {
        title + ", a day late" * delay: own.loc[own["delay"] == delay, f"{name}_ir"]
        for name, title in STRATEGIES.items()
        for delay in (0, 1)
    }
    chart = Curves("Basis points per unit traded", "Information ratio", lines, is_percent=False)
    note = "Costs are charged on changes in the weights. Their drift and the daily roll within each tenor are free."
    exhibits: list[Exhibit] = [evidence.picture(f"Information ratio by cost: {lead_title(evidence)}", chart, note)]
    rows = in_words(evidence.rows("vix_variants", delay=0))
    rows = rows.assign(model=(rows["model"] + ", " + rows["feature_set"].str.lower()).str.rstrip(", "))
    rows = rows.assign(cost=rows["cost_bp"].astype(str) + " bp")
    for name, title in STRATEGIES.items():
        sweep = matrix(rows.dropna(subset=f"{name}_ir"), "model", "cost", f"{name}_ir")
        exhibits.append(Sheet(f"{title}: information ratio by cost", sweep, every=blank_if_missing(number)))
    return exhibits
