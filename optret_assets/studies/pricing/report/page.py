"""The headline and the sections."""

from functools import partial

import pandas as pd

from optret_assets.lake.notes import Curves
from optret_assets.report.evidence import Evidence, matrix, named
from optret_assets.report.exhibits import Exhibit, Finding, Section, Sheet
from optret_assets.report.formats import Format, count, number, percent
from optret_assets.studies.pricing.settings import settings

NAMES = {
    "single_layer": "Single-layer network",
    "deep": "Deep network",
    "lasso": "Polynomial lasso",
    "forest": "Forest",
}
DESIGNS = {
    "single_layer": "10 ReLU units. Up to 1,000 iterations of L-BFGS.",
    "deep": "Three layers of 10 sigmoid units, with 291 parameters. Up to 1,000 iterations of L-BFGS.",
    "lasso": "All 251 products of the inputs up to degree five, each standardised, with a penalty of 0.01.",
    "forest": "50 trees that try two inputs at each split, and split no node of fewer than 2,000 points.",
}
dollars = partial(number, digits=3)
LABELS: dict[str, tuple[str, Format]] = {
    "points": ("Points", count),
    "mae": ("MAE", dollars),
    "rmse": ("RMSE", dollars),
    "bias": ("Bias", dollars),
    "worst": ("Worst", dollars),
    "negative_share": ("Below zero", partial(percent, digits=1)),
}


def headline(evidence: Evidence) -> Sheet:
    """Each learner's errors."""
    note = "In dollars, against the noise-free price, on points that no learner saw."
    return Sheet("Pricing errors", named(evidence.rows("pricing_scores"), "model", NAMES), note, labels=LABELS)


def sections(evidence: Evidence) -> list[Section]:
    """The result, where the errors lie, and how it was made."""
    scores = named(evidence.rows("pricing_scores"), "model", NAMES).set_index("model")["mae"].sort_values()
    ranking = ", ".join(f"{str(name).lower()} ({dollars(mae)})" for name, mae in scores.items())
    finding = Finding("Which learner comes closest to the formula?", f"By mean absolute error: {ranking}.")
    return [
        Section("Result", [finding, headline(evidence)]),
        Section("Errors by moneyness", _by_moneyness(evidence)),
        Section("Design", _design(evidence)),
    ]


def _by_moneyness(evidence: Evidence) -> list[Exhibit]:
    rows = named(evidence.rows("pricing_errors"), "model", NAMES)

    def chart(some: pd.DataFrame, column: str, label: str) -> Curves:
        lines = {str(name): own.set_index("moneyness")[column] for name, own in some.groupby("model", sort=False)}
        return Curves("Spot less strike, in dollars", label, lines, is_percent=False)

    note = "Calls are out of the money on the left. The outermost bands have few points."
    exhibits: list[Exhibit] = [evidence.picture("Mean absolute error", chart(rows, "mae", "Dollars"), note)]
    others = rows[rows["model"] != NAMES["forest"]]
    if 0 < len(others) < len(rows):
        exhibits.append(evidence.picture("The same without the forest", chart(others, "mae", "Dollars")))
    table = matrix(rows, "moneyness", "model", "mae")
    return [
        *exhibits,
        evidence.picture("Bias", chart(rows, "bias", "Prediction less price, in dollars")),
        Sheet("Mean absolute error by moneyness", table, every=dollars, is_folded=True),
    ]


def _design(evidence: Evidence) -> list[Exhibit]:
    own = settings(evidence.project)
    facts = "count(*), count_if(split = 'train'), count_if(split = 'test'), avg(price), avg((observed < 0)::int)"
    [(points, train, test, mean, negative)] = evidence.db.view("pricing_grid").aggregate(facts).fetchall()
    learners = pd.DataFrame(
        [(NAMES[m], text) for m, text in DESIGNS.items() if m in own.models], None, ["model", "design"]
    )
    return [
        f"The grid has {count(points)} calls: spots of 40 to 60, strikes of 20 to 90, rates of 0 to 5%, 3 to 24 months "
        f"and volatilities of 10 to 80%. Their mean price is {number(mean)}. Each price gets its own noise, with a "
        f"standard deviation of {own.noise:g}, which makes {percent(negative, 1)} of them negative; none is clipped.",
        f"The learners see the five inputs and the noisy price of {count(train)} random points, and are tested on "
        f"{count(test)} others. Inputs are standardised on the training points.",
        Sheet("The learners", learners),
    ]
