"""The headline, the notices and the sections on errors."""

import pandas as pd

from optret_assets.lake.notes import Bars
from optret_assets.report.evidence import Evidence, matrix, named
from optret_assets.report.exhibits import Exhibit, Finding, Section, Sheet
from optret_assets.report.formats import count, number, share
from optret_assets.settings.studies.premiums import SCHEDULES
from optret_assets.studies.premiums.report import design
from optret_assets.studies.premiums.report.names import LABELS, MODELS, MODES, MONEYNESS, dollars
from optret_assets.studies.premiums.settings import modes, schedule, settings

FEW_DAYS = 126
BANDS = (
    "Moneyness is the stock over the strike on the first day, and the reverse for a put. "
    "The bands meet at 0.9, 0.975, 1.025 and 1.1."
)


def headline(evidence: Evidence) -> Sheet:
    """Each model's errors in each mode."""
    rows = named(named(evidence.rows("premiums_scores"), "model", MODELS), "mode", MODES)
    note = "In dollars per share, on days after all that the network saw. Correlation mostly shows intrinsic value."
    return Sheet("Errors in the future bid", rows, note, labels=LABELS)


def notices(evidence: Evidence) -> list[str]:
    """What limits the result."""
    project, pairs, found = evidence.project, evidence.db.view("premiums_pairs"), []
    facts = "count(distinct date), list(distinct horizon), avg((vix is null)::int)"
    [(days, tested, without_vix)] = pairs.filter("split = 'test'").aggregate(facts).fetchall()
    [(has_vix,)] = pairs.filter("split = 'train'").aggregate("count(distinct vix) > 1").fetchall()
    if days < FEW_DAYS:
        found.append(
            f"The test pairs start on only {days} days, and those of a day move together: this is no inference."
        )
    if lacking := [str(horizon) for horizon in settings(project).horizons if horizon not in tested]:
        found.append(f"Horizons left out, for lack of training or test pairs: {', '.join(lacking)} trading days.")
    if not has_vix:
        found.append("The training days have no VIX, so the network does without it. Add [sources.vix].")
    elif without_vix:
        found.append(f"{share(without_vix)} of the test pairs have no VIX, and take its mean over the training pairs.")
    if (plan := schedule(project)).epochs < SCHEDULES["paper"].epochs:
        found.append(f"The network had {plan.epochs} of the original's 100 epochs; `effort` sets them.")
    return found


def sections(evidence: Evidence) -> list[Section]:
    """The result, then each mode's errors, then how they were made."""
    chosen = modes(evidence.project)
    return [
        Section("Result", [*(_finding(evidence, mode) for mode in chosen), headline(evidence)]),
        *(Section(MODES[mode], _errors(evidence, mode)) for mode in chosen),
        design.speed(evidence),
        design.training(evidence),
        design.sample(evidence),
    ]


def _finding(evidence: Evidence, mode: str) -> Finding:
    mae = evidence.rows("premiums_scores", mode=mode).set_index("model")["mae"]
    return Finding(
        f"{MODES[mode]}: which model is closest?",
        f"{MODELS[str(mae.idxmin())]}. The network misses by {number(mae['network'])} dollars on average. "
        f"Black-Scholes misses by {number(mae['bs_realized'])} at realized volatility, "
        f"and by {number(mae['bs_implied'])} at implied.",
    )


def _errors(evidence: Evidence, mode: str) -> list[Exhibit]:
    rows, name = named(evidence.rows("premiums_errors", mode=mode), "model", MODELS), MODES[mode].lower()
    has_band, has_horizon = rows["moneyness"].notna(), rows["horizon"].notna()
    rows = rows.sort_values("horizon", kind="stable").assign(horizon=rows["horizon"].map(count))
    by_band = named(rows.loc[has_band & ~has_horizon], "moneyness", MONEYNESS)
    by_both = named(rows.loc[has_band & has_horizon], "moneyness", MONEYNESS)
    by_both = by_both.assign(group=by_both["moneyness"] + ", " + by_both["horizon"])
    exhibits: list[Exhibit] = []
    for some, column, label, note in (
        (by_band, "moneyness", "Moneyness", BANDS),
        (rows.loc[has_horizon & ~has_band], "horizon", "Horizon in trading days", ""),
    ):
        table = _table(some, column)
        # Given the stock's move, the unchanged bid is no rival, and would dwarf the others.
        hidden = ["Pairs", *([MODELS["last_bid"]] if mode == "scenario" else [])]
        chart = Bars(
            label, "MAE in dollars", table.set_index(column.capitalize()).drop(columns=hidden), is_percent=False
        )
        exhibits += [
            evidence.picture(f"Error by {column}: {name}", chart, note),
            Sheet(f"MAE by {column}: {name}", table, every=dollars, is_folded=True, labels=LABELS),
        ]
    both = _table(by_both, "group").rename(columns={"Group": "Moneyness, horizon"})
    return [*exhibits, Sheet(f"MAE by both: {name}", both, every=dollars, is_folded=True, labels=LABELS)]


def _table(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return matrix(rows, column, "model", "mae").assign(Pairs=rows.drop_duplicates(column)["pairs"].to_numpy())
