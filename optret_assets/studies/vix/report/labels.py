"""The page's names and formats."""

from functools import partial

import pandas as pd

from optret_assets.report.evidence import Evidence, named
from optret_assets.report.formats import Format, blank_if_missing, count, fine_percent, number, percent, text
from optret_assets.studies.vix.forecasting import NO_FEATURES, ROLL, TENOR
from optret_assets.studies.vix.learners import TITLES
from optret_assets.studies.vix.settings import settings

COST_BP = 5  # the cost that stands beside the headline
MODELS = TITLES | {ROLL: "No model: roll", TENOR: "No model: tenor"}
FEATURE_SETS = {"simple": "Simple", "term_structure": "Term structure", "derivations": "Derivations", NO_FEATURES: ""}
STRATEGIES = {"cmvo": "C-MVO", "long_short": "L-S"}
BASELINES = "The baselines forecast each tenor's roll, or simply its number, which is no return for C-MVO to weigh."

fine: Format = partial(number, digits=3)
LABELS: dict[str, tuple[str, Format]] = {
    "model": ("Model", text),
    "feature_set": ("Features", text),
    "tenor": ("Tenor", count),
    "ic_days": ("Days with an IC", count),
    "forecast": ("Forecast", fine_percent),
    **{name: (title, fine) for name, title in (("ic", "IC"), ("icir", "ICIR"))},
    **{name: (title, fine) for name, title in (("rank_ic", "Rank IC"), ("rank_icir", "Rank ICIR"))},
    **{
        f"{strategy}_{figure}": (f"{title} {heading}", blank_if_missing(format))
        for strategy, title in STRATEGIES.items()
        for figure, heading, format in (
            ("ir", "IR", number),
            ("ir_net", f"{COST_BP} bp", number),
            ("ir_late", "late", number),
            ("return", "return", partial(percent, digits=1)),
            ("turnover", "turnover", number),
            ("break_even_bp", "break-even, bp", partial(number, digits=1)),
            ("weight", "weight", number),
        )
    },
}


def in_words(rows: pd.DataFrame) -> pd.DataFrame:
    """The models and then the baselines, by name."""
    return named(named(rows, "feature_set", FEATURE_SETS), "model", MODELS)


def lead(evidence: Evidence) -> dict[str, str]:
    """The model that the charts follow. It is the paper's choice if that was run, and never the best in hindsight."""
    own = settings(evidence.project)
    return {
        "model": "linear" if "linear" in own.models else own.models[0],
        "feature_set": "term_structure" if "term_structure" in own.feature_sets else own.feature_sets[0],
    }


def lead_title(evidence: Evidence) -> str:
    """Like `Linear, term structure`."""
    model, feature_set = lead(evidence).values()
    return f"{MODELS[model]}, {FEATURE_SETS[feature_set].lower()}"
